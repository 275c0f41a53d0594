// sRGB's curve from codes to light, mirrored below 0. Whole-number types use a table instead.

#include "arithmetic/elementary.h"

INLINE VEC(f32) STAGE(VEC(f32) value, float white)
{
    const REAL code = real_abs(value) / white;
    const REAL curved = real_pow((code + 0.055f) / 1.055f, REALS(2.4f));
    return with_sign_of(code <= 0.04045f ? code / 12.92f : curved, value);
}
