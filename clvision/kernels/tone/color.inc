// What the colour conversions share: pixels as three floats, and the channel that passes through.

INLINE void LOCAL(colours)(VEC(f32) *colours, const VEC(T) *pixel)
{
    UNROLL for (int c = 0; c < 3; c++)
        colours[c] = CONVERT(f32, pixel[CHANNELS < 3 ? 0 : c]);
}

// Whole-number types drop the fraction and keep within 0..WHITE.
INLINE VEC(T) LOCAL(cut)(VEC(f32) value)
{
#if IS_FLOAT(T)
    return value;
#else
    return CONVERT(T, CLAMP(s32, CONVERT(s32, value), SPLAT(s32, 0), SPLAT(s32, WHITE)));
#endif
}

INLINE VEC(T) LOCAL(nearest)(VEC(f32) value)
{
    return LOCAL(cut)(IS_FLOAT(T) ? value : value + 0.5f);
}

INLINE void LOCAL(pass_fourth)(VEC(T) *out, const VEC(T) *pixel)
{
#if OUT_CHANNELS == 4
    out[3] = pixel[CHANNELS - 1];
#endif
}
