// stencil.h on a CPU, which loads each tap where it lies. One loop sweeps the inside of the image.
// A vector at an edge is gathered, with its border, into a block, for which that loop runs once.

#define SPAN (LANES + 2 * REACH)

typedef JOIN(T, _unaligned) UnalignedTaps;
typedef JOIN(OUT, _unaligned) UnalignedResult;

typedef struct {
    T samples[SOURCE_ROWS][SPAN];
    OUT results[ROWS][LANES];
} Block;

#define SWEEP sweep
#define SPACE __global
#include "lib/stencil_sweep.inc"

#if !IS_NATIVE_CPU
#define SWEEP sweep_private
#define SPACE __private
#include "lib/stencil_sweep.inc"
#endif

INLINE void sweep_block(Block *block, Parameters parameters)
{
    uchar *to = (uchar *)block->results, *from = (uchar *)(block->samples[0] + REACH);
    const long to_stride = sizeof block->results[0], from_stride = sizeof block->samples[0];
#if IS_NATIVE_CPU
    // There is one address space, so one copy of the loop will do, which halves the build.
    sweep((__global uchar *)(ulong)to, to_stride, (__global uchar *)(ulong)from, from_stride, 0, 0,
          parameters);
#else
    sweep_private(to, to_stride, from, from_stride, 0, 0, parameters);
#endif
}

INLINE void at_edge(View dst, View src, Border border, int x, int top, Parameters parameters)
{
    Block block;
    _Pragma("nounroll") for (int r = 0; r < SOURCE_ROWS; r++)
        JOIN(gather_, T)(block.samples[r], SPAN, BORDERED_ROW(T, src, top + r - RADIUS_Y, border),
                         x - REACH, src.width, CHANNELS, border);
    sweep_block(&block, parameters);
    for (int r = 0; r < min(ROWS, dst.height - top); r++)
        STORE(OUT, ROW(OUT, dst, top + r), x, dst.width * CHANNELS, FROM_LANES(OUT, block.results[r]));
}

INLINE void apply_stencil(View dst, View src, Border border, Parameters parameters)
{
    const int top = FIRST_ROW, samples = dst.width * CHANNELS;
    // The first and the last vector whose windows lie inside the row.
    const int first = (REACH + LANES - 1) / LANES * LANES, last = samples - first - LANES;
    const bool has_inside = top >= RADIUS_Y && top + ROWS + RADIUS_Y <= src.height && first <= last;
    for (int x = 0; x < samples; x += LANES) {
        if (has_inside && x == first) {
            sweep(ROW(uchar, dst, top), dst.stride_y, ROW(uchar, src, top - RADIUS_Y), src.stride_y,
                  first, last, parameters);
            x = last;
        } else {
            at_edge(dst, src, border, x, top, parameters);
        }
    }
}
