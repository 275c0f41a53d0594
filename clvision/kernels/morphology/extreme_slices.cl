// The extreme along z. Each slice of the result has `taps` entries in `slices`, and its row y is
// their row `top` + y. With `merge`, what the result holds takes part.
//
// Build options: T, LARGEST.

#include "lib/slices.h"
#include "morphology/extreme.h"

__kernel void extreme_of_slices(VIEW_ARG(result), VIEW_ARG(volume), Border border, int top,
                                __global const int *slices, int taps, int merge)
{
    const View dst = VIEW(result), src = VIEW(volume);
    const int samples = dst.width * dst.channels;
    FOR_EACH_SLICE_ROW(y, z, dst) {
        __global const int *own = slices + (long)z * taps;
        __global T *out = SLICE_ROW(T, dst, y, z);
        FOR_EACH_VECTOR(x, samples) {
            VEC(T) extreme = merge ? LOAD(T, out, x, samples) : NEUTRAL;
            for (int tap = 0; tap < taps; tap++) {
                __global const T *row = LISTED_ROW(T, src, top + y, own[tap]);
                extreme = EXTREME(extreme, LOAD_LISTED(T, row, x, src, border));
            }
            STORE(T, out, x, samples, extreme);
        }
    }
}
