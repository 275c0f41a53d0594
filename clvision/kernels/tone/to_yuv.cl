// Grey or RGB as a raw YUV frame. Chroma is the mean over its pixels, where the last column or row
// of an odd size stands in for the missing one.

#include "tone/yuv_frame.h"

// Every `sharing`th of the first `count` lanes.
INLINE void write_samples(__global uchar *to, int step, int sharing, int count, VEC(u8) samples)
{
    uchar lanes[LANES];
    TO_LANES(u8, lanes, samples);
    if (LIKELY(count >= LANES)) {
        UNROLL for (int n = 0; n < LANES; n += sharing)
            to[n / sharing * step] = lanes[n];
    } else {
        UNROLL for (int n = 0; n < LANES; n += sharing)
            if (n < count)
                to[n / sharing * step] = lanes[n];
    }
}

// Each even lane plus the next, or plus itself where the row ends.
INLINE VEC(s32) paired(VEC(s32) values, int count)
{
    VEC(s32) next = values;
    next.even = values.odd;
    return ACROSS == 1 ? values : values + (LANE_NUMBERS + 1 < count ? next : values);
}

__kernel void to_yuv(VIEW_ARG(bytes), VIEW_ARG(image), FRAME_PARAMETERS)
{
    const View src = VIEW(image);
    __global uchar *frame = ROW(uchar, VIEW(bytes), 0);
    if (FIRST_ROW >= src.height)
        return;

    FOR_EACH_VECTOR(x, src.width) {
        const int count = src.width - x;
        VEC(s32) reds = 0, blues = 0;
        UNROLL for (int r = 0; r < ROWS; r++) {
            const int y = min(FIRST_ROW + r, src.height - 1);
            VEC(u8) pixel[4];
            LOAD_PLANES(u8, pixel, CHANNELS, ROW(u8, src, y), x, src.width);
            const VEC(s32) green = CONVERT(s32, pixel[CHANNELS < 3 ? 0 : 1]);
            const VEC(s32) red = CONVERT(s32, pixel[0]) - green;
            const VEC(s32) blue = CONVERT(s32, pixel[CHANNELS < 3 ? 0 : 2]) - green;
            reds += red, blues += blue;

            __global uchar *row = frame + y_start + y * luma_pitch;
            const VEC(u8) luma = nearest_byte(weighted(0, green, red, blue), UNIT, BLACK);
            write_samples(row + x * LUMA_STEP, LUMA_STEP, 1, count, luma);
            if (LUMA_STEP > 1 && count < LANES && count % 2)
                row[src.width * LUMA_STEP] = row[(src.width - 1) * LUMA_STEP];
        }
        reds = paired(reds, count), blues = paired(blues, count);
        __global uchar *chroma = frame + FIRST_ROW / ROWS * chroma_pitch + x / ACROSS * CHROMA_STEP;
        UNROLL for (int c = 1; c < 3; c++) {
            const VEC(s32) sum = weighted(c, SPLAT(s32, 0), reds, blues);
            write_samples(chroma + (c == 1 ? u_start : v_start), CHROMA_STEP, ACROSS, count,
                          nearest_byte(sum, ACROSS * ROWS * UNIT, NEUTRAL));
        }
    }
}
