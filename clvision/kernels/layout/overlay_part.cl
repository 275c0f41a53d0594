// Lays `top` over `image`, in place. Both are parts of larger images, so neither is aligned.
//
// Build options: T, CHANNELS, T2, CHANNELS2.

#define STAGE overlaid
#define LOCAL(name) name
#include "layout/overlay.inc"

// Lanes past the row's end repeat its last pixel.
#define LANE_OF(lane, row, channels) row[min(x + (lane), last) * channels + channel]

__kernel void overlay_part(VIEW_ARG(image), VIEW_ARG(top), int mode, float white, float opaque,
                           float top_white, float top_opaque, float opacity)
{
    const View base = VIEW(image), other = VIEW(top);
    const int last = base.width - 1;
    FOR_EACH_ROW(y, base.height) FOR_EACH_VECTOR(x, base.width) {
        __global T *row = ROW(T, base, y);
        __global const T2 *other_row = ROW(T2, other, y);
        VEC(T) under[CHANNELS], result[CHANNELS];
        VEC(T2) over[CHANNELS2];
        UNROLL for (int channel = 0; channel < CHANNELS; channel++)
            under[channel] = (VEC(T))(EACH_LANE(LANE_OF, row, CHANNELS));
        UNROLL for (int channel = 0; channel < CHANNELS2; channel++)
            over[channel] = (VEC(T2))(EACH_LANE(LANE_OF, other_row, CHANNELS2));
        overlaid(result, under, over, mode, white, opaque, top_white, top_opaque, opacity);
        UNROLL for (int channel = 0; channel < CHANNELS; channel++) {
            T lanes[LANES];
            TO_LANES(T, lanes, result[channel]);
            UNROLL for (int lane = 0; lane < LANES; lane++)
                LANE_OF(lane, row, CHANNELS) = lanes[lane];
        }
    }
}
