// Maps low..high to 0..white, and clamps. For samples of 32 bits; narrower ones go through a table.
// Floats are first multiplied by `unit`, which is 0.5 if high − low would overflow.

INLINE VEC(OUT) STAGE(VEC(T) value, VEC(T) low, VEC(T) high, float unit, float white)
{
#if IS_FLOAT(T)
    // By comparisons, so that NaN stays.
    value = value < low ? low : value > high ? high : value;
    const VEC(f32) share = (value * unit - low * unit) / (high * unit - low * unit);
#else
    const VEC(u32) above = CONVERT(u32, CLAMP(T, value, low, high)) - CONVERT(u32, low);
    const VEC(f32) share =
        CONVERT(f32, above) / CONVERT(f32, CONVERT(u32, high) - CONVERT(u32, low));
#endif
    return ROUND_TO(OUT, share * white, false);
}
