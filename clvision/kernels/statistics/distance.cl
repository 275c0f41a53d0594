// |a − b|, in an unsigned type that holds it. Two NaNs, like two equal infinities, are 0 apart; NaN
// is infinitely far from any number.

INLINE VEC(OUT) STAGE(VEC(T) a, VEC(T) b)
{
#if IS_FLOAT(T)
    const VEC(f32) apart = a > b ? a - b : b - a;
    const VEC(s32) same = (a == b) | ((a != a) & (b != b));
    return same ? SPLAT(f32, 0) : apart == apart ? apart : SPLAT(f32, INFINITY);
#else
    return CONVERT(OUT, MAX(T, a, b)) - CONVERT(OUT, MIN(T, a, b));
#endif
}
