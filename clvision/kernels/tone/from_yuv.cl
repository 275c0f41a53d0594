// A raw YUV frame as RGB; chroma samples are repeated.

#include "tone/yuv_frame.h"

// For `count` pixels, of which `sharing` have the same sample.
INLINE VEC(s32) read_samples(__global const uchar *from, int step, int sharing, int count)
{
    uchar lanes[LANES];
    if (LIKELY(count >= LANES)) {
        UNROLL for (int n = 0; n < LANES; n++)
            lanes[n] = from[n / sharing * step];
    } else {
        UNROLL for (int n = 0; n < LANES; n++)
            lanes[n] = from[min(n, count - 1) / sharing * step];
    }
    return CONVERT(s32, FROM_LANES(u8, lanes));
}

__kernel void from_yuv(VIEW_ARG(result), VIEW_ARG(bytes), FRAME_PARAMETERS)
{
    const View dst = VIEW(result);
    __global const uchar *frame = ROW(uchar, VIEW(bytes), 0);
    if (FIRST_ROW >= dst.height)
        return;

    FOR_EACH_VECTOR(x, dst.width) {
        const int count = dst.width - x;
        __global const uchar *chroma =
            frame + FIRST_ROW / ROWS * chroma_pitch + x / ACROSS * CHROMA_STEP;
        const VEC(s32) u = read_samples(chroma + u_start, CHROMA_STEP, ACROSS, count) - NEUTRAL;
        const VEC(s32) v = read_samples(chroma + v_start, CHROMA_STEP, ACROSS, count) - NEUTRAL;
        FOR_EACH_ROW(y, dst.height) {
            __global const uchar *row = frame + y_start + y * luma_pitch;
            const VEC(s32) luma = read_samples(row + x * LUMA_STEP, LUMA_STEP, 1, count) - BLACK;
            VEC(u8) rgb[3];
            UNROLL for (int c = 0; c < 3; c++)
                rgb[c] = nearest_byte(weighted(c, luma, u, v), UNIT, 0);
            STORE_PLANES(u8, ROW(u8, dst, y), x, dst.width, rgb, 3);
        }
    }
}
