// sRGB's curve from light to codes, mirrored below 0.

#include "arithmetic/elementary.h"

INLINE VEC(OUT) STAGE(VEC(f32) value, float white)
{
    const REAL light = real_abs(value);
    const REAL curved = (real_pow(light, REALS(1 / 2.4f)) - 1.0f) * 1.055f + 1.0f;
    const REAL code = with_sign_of(light <= 0.0031308f ? light * 12.92f : curved, value) * white;
    return ROUND_TO(OUT, IS_FLOAT(OUT) ? code : MIN(f32, code, REALS(white)), false);
}
