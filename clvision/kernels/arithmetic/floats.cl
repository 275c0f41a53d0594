// Arithmetic in f32. The result is multiplied by `first` and divided by `second`; for TERM_MIX
// they are the two samples' weights.

#include "arithmetic/term.h"

#if TERM == TERM_FIRST
INLINE VEC(OUT) STAGE(VEC(T) sample, float first, float second)
{
    const VEC(T) other = sample;
#elif CONSTANT
INLINE VEC(OUT) STAGE(VEC(T) sample, VEC(f32) other, float first, float second)
{
#else
INLINE VEC(OUT) STAGE(VEC(T) sample, VEC(T2) other, float first, float second)
{
#endif
    const VEC(f32) a = CONVERT(f32, sample), b = CONVERT(f32, other), zero = SPLAT(f32, 0);
#if TERM == TERM_MIX
    VEC(f32) value = second == 0 ? a : first == 0 ? b : a * first + b * second;
#else
    VEC(f32) value = TERM_OF(a, b) * first;
    if (TERM == TERM_QUOTIENT)
        value = IS_FLOAT(OUT) ? value / b : b == zero ? zero : value / b;
    if (DIVIDES)
        value /= second;
#endif
#if ABSOLUTE
    value = REINTERPRET(f32, REINTERPRET(s32, value) & INT_MAX);
#endif

#if WRAPS && !IS_FLOAT(OUT)
    // The low 32 bits of anything larger are 0.
    value = (value > -0x1p62f) & (value < 0x1p62f) ? value : zero;
    return CONVERT(OUT, CONVERT(s64, TRUNCATE ? value : round_half_up(value)));
#else
    return ROUND_TO(OUT, value, TRUNCATE);
#endif
}
