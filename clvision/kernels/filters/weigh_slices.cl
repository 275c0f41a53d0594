// A weighted sum along z. Each slice of the result has `taps` entries in `slices` and `weights`,
// and each row one in `rows`. With ANCHORED the weights add up to 1 (see anchor.h).
//
// Build options: T, OUT, ANCHORED, DIVISION, FITS, SUM.

#include "filters/anchor.h"
#include "filters/scale.h"
#include "lib/slices.h"

#define TOGETHER 4

// `inside` promises a whole vector and no constant border.
INLINE VEC(SUM) fetch(View src, int x, int y, int z, Border border, bool inside)
{
    if (inside)
        return CONVERT(SUM, LOAD(T, SLICE_ROW(T, src, y, z), x, x + LANES));
    __global const T *row = LISTED_ROW(T, src, y, z);
    return CONVERT(SUM, LOAD_LISTED(T, row, x, src, border));
}

INLINE VEC(SUM) weighed(VEC(SUM) samples, SUM weight)
{
    // Or a weight of 0 would pass a NaN on.
    return IS_FLOAT(T) && weight == 0 ? SPLAT(SUM, 0) : samples * weight;
}

INLINE VEC(SUM) weighted_sum(View src, int x, int y, __global const int *slices,
                             __global const SUM *weights, int taps, Border border, bool inside)
{
    VEC(SUM) anchor = SPLAT(SUM, 0), sum = SPLAT(SUM, 0);
#if ANCHORED
    anchor = anchor_of(fetch(src, x, y, slices[taps / 2], border, inside));
#endif
    // No branch comes between these loads, so a GPU has them all under way at once.
    int tap = 0;
    _Pragma("unroll 1") while (inside && tap + TOGETHER <= taps)
        UNROLL for (int n = 0; n < TOGETHER; n++, tap++)
            sum += weighed(fetch(src, x, y, slices[tap], border, inside) - anchor, weights[tap]);
    _Pragma("unroll 1") for (; tap < taps; tap++)
        sum += weighed(fetch(src, x, y, slices[tap], border, inside) - anchor, weights[tap]);
    return anchor + sum;
}

__kernel void weigh_slices(VIEW_ARG(result), VIEW_ARG(volume), Border border,
                           __global const int *rows, __global const int *all_slices,
                           __global const SUM *all_weights, int taps, Scale scale)
{
    const View dst = VIEW(result), src = VIEW(volume);
    const int samples = dst.width * dst.channels;
    FOR_EACH_SLICE_ROW(y, z, dst) {
        __global const int *slices = all_slices + (long)z * taps;
        __global const SUM *weights = all_weights + (long)z * taps;
        const int row = rows[y];
        // A list leaves the volume at its ends, if anywhere.
        const bool inside = row != OUTSIDE && slices[0] != OUTSIDE && slices[taps - 1] != OUTSIDE;
        FOR_EACH_VECTOR(x, samples) {
            const VEC(SUM) sum =
                !ON_CPU && inside && x + LANES <= samples
                    ? weighted_sum(src, x, row, slices, weights, taps, border, true)
                    : weighted_sum(src, x, row, slices, weights, taps, border, false);
            STORE(OUT, SLICE_ROW(OUT, dst, y, z), x, samples, scaled(sum, scale));
        }
    }
}
