// The median of any window in a volume, a bit at a time from the highest: a bit is set if no more
// than half of the window then lies below. `offsets` has the bytes from a window's first voxel to
// each of its own, and COUNT is a signed type that holds their number.
//
// Build options: T, COUNT.

#include "morphology/median_voxels.h"

__kernel void median(VIEW_ARG(result), VIEW_ARG(volume), __global const long *offsets, int count)
{
    const View dst = VIEW(result), src = VIEW(volume);
    const int samples = dst.width * dst.channels;
    FOR_EACH_SLICE_ROW(y, z, dst) FOR_EACH_VECTOR(x, samples) {
        __global const T *window = SLICE_ROW(T, src, y, z) + x;
        Key found = SPLAT(ORDERED, LOWEST(ORDERED));
        for (int bit = BITS - 1; bit >= 0; bit--) {
            // A sign bit starts set, and is cleared to raise the value.
            const Key raised = found ^ SPLAT(ORDERED, 1u << bit);
            VEC(COUNT) spare = SPLAT(COUNT, count / 2); // a comparison that holds gives -1
            for (int tap = 0; tap < count; tap++)
                spare += CONVERT(COUNT, key_beside(window, offsets[tap]) < raised);
            found = CONVERT(MASK(ORDERED), spare >= SPLAT(COUNT, 0)) ? raised : found;
        }
        STORE(T, SLICE_ROW(T, dst, y, z), x, samples, value_of(found));
    }
}
