// stencil.h on a CPU, which loads each tap where it lies. The loop along a row knows of no edges:
// a vector at one is gathered into a block, for which the same loop then runs once.

#define SPAN (LANES + 2 * REACH)

typedef struct {
    T samples[SOURCE_ROWS][SPAN];
    OUT results[ROWS][LANES];
} Block;

// Vectors at `first`, and then every LANES samples, of which the last is moved back to `last`.
// `from` and `to` are where x is 0, in the first row that is read and the first that is made.
#define DEFINE_SWEEP(name, space)                                                                 \
    RARELY_CALLED void name(space uchar *to, long to_stride, space const uchar *from,             \
                            long from_stride, long first, long last STENCIL_PARAMETERS)           \
    {                                                                                             \
        for (long next = first; next < last + LANES; next += LANES) {                             \
            const long x = next < last ? next : last;                                             \
            space const uchar *in = from + (x - REACH) * BYTES(T);                                \
            space uchar *out = to + x * BYTES(OUT);                                               \
            RowResult rows[SOURCE_ROWS];                                                          \
            VEC(OUT) results[ROWS];                                                               \
            UNROLL for (int r = 0; r < SOURCE_ROWS; r++, in += from_stride) {                     \
                VEC(T) taps[TAPS];                                                                \
                UNROLL for (int tap = 0; tap < TAPS; tap++)                                       \
                    taps[tap] = *(space JOIN(T, _unaligned) *)(in + tap * CHANNELS * BYTES(T));   \
                rows[r] = across(taps STENCIL_ARGUMENTS);                                         \
                if (r >= 2 * RADIUS_Y)                                                            \
                    PREFETCH(in + ROWS * from_stride);                                            \
                UNROLL for (int made = 0; made < ROWS; made++)                                    \
                    if (MAKE(results, rows, made, r)) {                                           \
                        *(space JOIN(OUT, _unaligned) *)out = results[made];                      \
                        PREFETCH(out + ROWS * to_stride);                                         \
                        out += to_stride;                                                         \
                    }                                                                             \
            }                                                                                     \
        }                                                                                         \
    }

// Whether a result is due once row r has been read. Early ones leave the registers to the rest.
#ifdef STENCIL_TOGETHER
#define MAKE(results, rows, made, r)                                                              \
    (r == SOURCE_ROWS - 1 && (made || (down_together(results, rows STENCIL_ARGUMENTS), true)))
#else
#define MAKE(results, rows, made, r)                                                              \
    (r == made + 2 * RADIUS_Y && (results[made] = down(rows + made STENCIL_ARGUMENTS), true))
#endif

DEFINE_SWEEP(sweep, __global)

// A real CPU has one address space, so one copy of the loop will do, which halves the build.
#if defined(__x86_64__) || defined(__aarch64__)
#define sweep_block(to, to_stride, from, ...)                                                     \
    sweep((__global uchar *)(ulong)(to), to_stride, (__global uchar *)(ulong)(from), __VA_ARGS__)
#else
DEFINE_SWEEP(sweep_block, __private)
#endif

INLINE void at_edge(View dst, View src, Border border, int x, int top STENCIL_PARAMETERS)
{
    Block block;
    _Pragma("nounroll") for (int r = 0; r < SOURCE_ROWS; r++)
        JOIN(gather_, T)(block.samples[r], SPAN, BORDERED_ROW(T, src, top + r - RADIUS_Y, border),
                         x - REACH, src.width, CHANNELS, border);
    sweep_block((uchar *)block.results, sizeof *block.results, (uchar *)(*block.samples + REACH),
                sizeof *block.samples, 0, 0 STENCIL_ARGUMENTS);
    for (int r = 0; r < min(ROWS, dst.height - top); r++)
        STORE(OUT, ROW(OUT, dst, top + r), x, dst.width * CHANNELS, FROM_LANES(OUT, block.results[r]));
}

__kernel void stencil(VIEW_ARG(result), VIEW_ARG(image), Border border STENCIL_PARAMETERS)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int top = FIRST_ROW, samples = dst.width * CHANNELS;
    const int first = (REACH + LANES - 1) / LANES * LANES, last = samples - first - LANES;
    const bool has_inside = top >= RADIUS_Y && top + ROWS + RADIUS_Y <= src.height && first <= last;
    for (int x = 0; x < samples; x += LANES) {
        if (has_inside && x == first) {
            sweep(ROW(uchar, dst, top), dst.stride_y, ROW(uchar, src, top - RADIUS_Y), src.stride_y,
                  first, last STENCIL_ARGUMENTS);
            x = last;
        } else {
            at_edge(dst, src, border, x, top STENCIL_ARGUMENTS);
        }
    }
}
