// Correlation of a volume, whose border is laid out, with a list of weights. `offsets` has the
// bytes from a window's first voxel to each of theirs.
//
// Build options: T, OUT, DIVISION, FITS, SUM.

#include "filters/scale.h"
#include "lib/slices.h"

__kernel void weigh_voxels(VIEW_ARG(result), VIEW_ARG(volume), __global const long *offsets,
                           __global const SUM *weights, int count, Scale scale)
{
    const View dst = VIEW(result), src = VIEW(volume);
    const int samples = dst.width * dst.channels;
    FOR_EACH_SLICE_ROW(y, z, dst) FOR_EACH_VECTOR(x, samples) {
        __global const T *window = SLICE_ROW(T, src, y, z) + x;
        VEC(SUM) sum = SPLAT(SUM, 0);
        for (int tap = 0; tap < count; tap++)
            sum += CONVERT(SUM, LOAD_BESIDE(T, window, offsets[tap])) * weights[tap];
        STORE(OUT, SLICE_ROW(OUT, dst, y, z), x, samples, scaled(sum, scale));
    }
}
