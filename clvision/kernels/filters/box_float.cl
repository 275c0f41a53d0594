// The mean of a run of floats down each column, in a time that does not depend on its length.
//
// A running sum would never forget a NaN or its rounding errors, so this is van Herk's way: cut the
// column into blocks as long as the run, which is then the end of one block and the start of the
// next. All runs that start in a block hold its last sample, and that is their anchor.
//
// A work-item takes one block of STRIP vectors. `origin` is where the first block starts, which the
// host ties to the whole image so that tiling changes nothing.

#include "filters/anchor.h"

#define FOR_EACH_OF_STRIP for (int n = 0, x = left; n < STRIP && x < samples; n++, x += LANES)

INLINE VEC(f32) fetch(__global const f32 *row, int x, View src, Border border)
{
    return row ? LOAD(f32, row, x, src.width * src.channels)
               : LOAD_BORDERED(f32, row, x, src.width, src.channels, border);
}

__kernel void mean_of_runs(VIEW_ARG(result), VIEW_ARG(image), Border border, int origin, int length)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int left = get_global_id(0) * STRIP * LANES, samples = dst.width * dst.channels;
    const int start = origin + (int)get_global_id(1) * length, last = start + length - 1;
    const int above = length / 2;
    if (start >= dst.height)
        return;

    VEC(f32) anchors[STRIP], sums[STRIP];
    __global const f32 *row = BORDERED_ROW(f32, src, last - above, border);
    FOR_EACH_OF_STRIP
        anchors[n] = anchor_of(fetch(row, x, src, border)), sums[n] = SPLAT(f32, 0);
    for (int y = last; y >= max(start, 0); y--) {
        row = BORDERED_ROW(f32, src, y - above, border);
        FOR_EACH_OF_STRIP {
            sums[n] += fetch(row, x, src, border) - anchors[n];
            if (y < dst.height)
                STORE(f32, ROW(f32, dst, y), x, samples, sums[n]);
        }
    }

    FOR_EACH_OF_STRIP
        sums[n] = SPLAT(f32, 0);
    for (int y = start; y <= min(last, dst.height - 1); y++) {
        row = BORDERED_ROW(f32, src, y - above + length, border);
        FOR_EACH_OF_STRIP {
            if (y >= 0) {
                const VEC(f32) sum = LOAD(f32, ROW(f32, dst, y), x, samples) + sums[n];
                STORE(f32, ROW(f32, dst, y), x, samples, anchors[n] + sum / (f32)length);
            }
            sums[n] += fetch(row, x, src, border) - anchors[n];
        }
    }
}
