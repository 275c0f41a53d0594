// The rectangle from (left, top) of the image and its border. `image` is the band of rows from
// `first_row` of an image that is `height` high.
//
// Build options: T.

#include "lib/shifted.h"

__kernel void pad(VIEW_ARG(result), VIEW_ARG(image), Border border, int left, int top,
                  int first_row, int height)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int channels = dst.channels, samples = dst.width * channels;
    FOR_EACH_ROW(y, dst.height) {
        const int inside = border_index(top + y, height, border);
        __global const T *row = inside == OUTSIDE ? 0 : ROW(T, src, inside - first_row);
        FOR_EACH_VECTOR(x, samples)
            STORE(T, ROW(T, dst, y), x, samples,
                  load_shifted(row, x + left * channels, src.width, channels, border));
    }
}
