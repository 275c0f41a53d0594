// A power of f32 samples, mirrored below 0. Whole-number types use a table instead.

#include "arithmetic/elementary.h"

INLINE VEC(f32) STAGE(VEC(f32) value, float power)
{
    return with_sign_of(real_pow(real_abs(value), REALS(power)), value);
}
