// The median of a small window in a volume, by minima and maxima alone. ops/morphology/_network.py
// writes them in, for the TOGETHER rows that share their work.
//
// Build options: T, TOGETHER.

#include "morphology/median_voxels.h"

#define LOWER(a, b) MIN(ORDERED, a, b)
#define HIGHER(a, b) MAX(ORDERED, a, b)
#define TAP(x, y, z) key_beside(window, x * src.stride_x + y * src.stride_y + z * src.stride_frame)

__kernel void median(VIEW_ARG(result), VIEW_ARG(volume))
{
    const View dst = VIEW(result), src = VIEW(volume);
    const int samples = dst.width * dst.channels;
    const int top = FIRST_ROW / dst.frames * TOGETHER, front = FIRST_ROW % dst.frames;
    if (top >= dst.height)
        return;
    FOR_EACH_VECTOR(left, samples) {
        __global const T *window = SLICE_ROW(T, src, top, front) + left;
        Key medians[TOGETHER];
        NETWORK;
        UNROLL for (int r = 0; r < TOGETHER; r++)
            if (top + r < dst.height)
                STORE(T, SLICE_ROW(T, dst, top + r, front), left, samples, value_of(medians[r]));
    }
}
