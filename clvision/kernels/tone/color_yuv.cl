// RGB to YUV, or with TO_RGB back; ops/common/ycbcr.py says what the weights multiply.
//
// For bytes the weights are whole multiples of 1 / UNIT, and floats hold their sums exactly. Half
// a step away from zero then keeps the product by 1 / UNIT on the right side of every integer.

#include "tone/color.inc"

INLINE VEC(T) LOCAL(channel)(VEC(f32) sum, float offset)
{
    const float nudge = UNIT > 1 ? 0.5f : 0.0f, scale = 1.0f / UNIT;
#if IS_FLOAT(T)
    return sum + offset;
#elif CUT
    const VEC(f32) quotient = (sum < 0.0f ? sum - nudge : sum + nudge) * scale;
    return LOCAL(cut)(CONVERT(f32, CONVERT(s32, quotient)) + offset);
#else
    return LOCAL(cut)((sum + ((offset + 0.5f) * UNIT + nudge)) * scale);
#endif
}

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel, float black, float neutral, float a0, float a1,
                  float a2, float b0, float b1, float b2, float c0, float c1, float c2)
{
    VEC(f32) in[3];
    LOCAL(colours)(in, pixel);
#if TO_RGB
    const VEC(f32) luma = (in[0] - black) * a0, u = in[1] - neutral, v = in[2] - neutral;
    out[0] = LOCAL(channel)(luma + v * a2, 0.0f);
    out[1] = LOCAL(channel)(luma + u * b1 + v * b2, 0.0f);
    out[2] = LOCAL(channel)(luma + u * c1, 0.0f);
#else
    const VEC(f32) red = in[0] - in[1], blue = in[2] - in[1];
    out[0] = LOCAL(channel)(in[1] * a0 + red * a1 + blue * a2, black);
    out[1] = LOCAL(channel)(red * b1 + blue * b2, neutral);
    out[2] = LOCAL(channel)(red * c1 + blue * c2, neutral);
#endif
    LOCAL(pass_fourth)(out, pixel);
}
