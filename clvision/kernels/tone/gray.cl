// Luma. RED, GREEN and BLUE are ten-thousandths, so integer samples give an exact sum.

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel)
{
#if CHANNELS < 3
    *out = pixel[0];
#elif IS_FLOAT(T)
    // A grey pixel keeps its exact value, which the rounded sum would not give.
    const VEC(T) red = RED / 10000.0f, green = GREEN / 10000.0f, blue = BLUE / 10000.0f;
    const VEC(T) luma = pixel[0] * red + pixel[1] * green + pixel[2] * blue;
    *out = (pixel[0] == pixel[1]) & (pixel[1] == pixel[2]) ? pixel[1] : luma;
#elif ON_CPU && BYTES(T) == 1
    // Weights in 256ths give a luma that is at most 4 too low. What it leaves of the exact sum then
    // fits 16 bits, so it does not matter that the sum itself wraps.
    const VEC(u16) red = CONVERT(u16, pixel[0]), green = CONVERT(u16, pixel[1]);
    const VEC(u16) blue = CONVERT(u16, pixel[2]);
#define WEIGHTED(unit)                                                                            \
    (red * (u16)(RED * unit / 10000) + green * (u16)(GREEN * unit / 10000) +                      \
     blue * (u16)(BLUE * unit / 10000))
    const VEC(u16) low = WEIGHTED(256) >> 8;
    const VEC(u16) rest = WEIGHTED(10000) + (u16)(TRUNCATE ? 0 : 5000) - low * (u16)10000;
    *out = CONVERT(T, low + rest / (u16)10000);
#else
#if BYTES(T) == 4
#define SUM s64
#elif IS_SIGNED(T)
#define SUM s32
#else
#define SUM u32
#endif
    VEC(SUM) sum = CONVERT(SUM, pixel[0]) * RED + CONVERT(SUM, pixel[1]) * GREEN +
                   CONVERT(SUM, pixel[2]) * BLUE + (TRUNCATE ? 0 : 5000);
    // Division goes towards zero, and rounding halves up needs it to go down.
    if (!TRUNCATE && IS_SIGNED(T))
        sum = sum < 0 ? sum - 9999 : sum;
    *out = CONVERT(T, sum / 10000);
#endif
}
