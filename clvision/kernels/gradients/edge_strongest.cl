// Canny on colour: the gradient of each pixel's strongest channel; of equals, the first.
//
// Build options: T, CHANNELS.

#include "gradients/edge.h"
#include "lib/planes.h"
#define S T
#include "lib/planes.inc"

__kernel void strongest(VIEW_ARG(result), VIEW_ARG(image))
{
    const View dst = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(x, dst.width) {
        VEC(T) planes[CHANNELS];
        LOAD_PLANES(T, planes, CHANNELS, ROW(T, src, y), x, src.width);
        VEC(T) best = planes[0];
        UNROLL for (int c = 1; c < CHANNELS; c++)
            best = (planes[c] & (T)~DIRECTION_BITS) > best ? planes[c] : best;
        STORE(T, ROW(T, dst, y), x, dst.width, best);
    }
}
