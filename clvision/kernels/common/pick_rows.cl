// Makes a volume of the listed rows of the listed slices, from column `left` on. That pads, crops
// and mirrors it.
//
// Build options: T.

#include "lib/shifted.h"
#include "lib/slices.h"

__kernel void pick_rows(VIEW_ARG(result), VIEW_ARG(volume), Border border, int left,
                        __global const int *rows, __global const int *slices)
{
    const View dst = VIEW(result), src = VIEW(volume);
    const int channels = dst.channels, samples = dst.width * channels;
    FOR_EACH_ROW(row, dst.height * dst.frames) {
        const int z = row / dst.height, y = row - z * dst.height;
        __global const T *from = LISTED_ROW(T, src, rows[y], slices[z]);
        __global T *to = SLICE_ROW(T, dst, y, z);
        FOR_EACH_VECTOR(x, samples)
            STORE(T, to, x, samples,
                  load_shifted(from, x + left * channels, src.width, channels, border));
    }
}
