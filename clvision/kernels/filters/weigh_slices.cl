// A weighted sum along z. Each slice of the result has `taps` entries in `slices` and `weights`,
// and each row one in `rows`. With ANCHORED the weights add up to 1 (see anchor.h).
//
// Build options: T, OUT, ANCHORED, DIVISION, FITS, SUM.

#include "filters/anchor.h"
#include "filters/scale.h"
#include "lib/slices.h"

INLINE VEC(SUM) fetch(View src, int x, int y, int z, Border border)
{
    __global const T *row = LISTED_ROW(T, src, y, z);
    return CONVERT(SUM, LOAD_LISTED(T, row, x, src, border));
}

__kernel void weigh_slices(VIEW_ARG(result), VIEW_ARG(volume), Border border,
                           __global const int *rows, __global const int *slices,
                           __global const SUM *weights, int taps, Scale scale)
{
    const View dst = VIEW(result), src = VIEW(volume);
    const int samples = dst.width * dst.channels;
    FOR_EACH_SLICE_ROW(y, z, dst) {
        const long first = (long)z * taps;
        const int row = rows[y];
        FOR_EACH_VECTOR(x, samples) {
            VEC(SUM) anchor = SPLAT(SUM, 0), sum = SPLAT(SUM, 0);
#if ANCHORED
            anchor = anchor_of(fetch(src, x, row, slices[first + taps / 2], border));
#endif
            for (long tap = first; tap < first + taps; tap++)
                if (weights[tap] != 0) // or it would pass a NaN on
                    sum += (fetch(src, x, row, slices[tap], border) - anchor) * weights[tap];
            STORE(OUT, SLICE_ROW(OUT, dst, y, z), x, samples, scaled(anchor + sum, scale));
        }
    }
}
