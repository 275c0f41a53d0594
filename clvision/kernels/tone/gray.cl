// Luma. RED, GREEN and BLUE are ten-thousandths, so whole-number samples give an exact sum.

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel)
{
#if CHANNELS < 3
    *out = pixel[0];
#elif IS_FLOAT(T)
    // A grey pixel keeps its exact value, which the rounded sum would not give.
    const VEC(T) red = RED / 10000.0f, green = GREEN / 10000.0f, blue = BLUE / 10000.0f;
    const VEC(T) luma = pixel[0] * red + pixel[1] * green + pixel[2] * blue;
    *out = (pixel[0] == pixel[1]) & (pixel[1] == pixel[2]) ? pixel[1] : luma;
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
#if BYTES(T) == 1
    // 10000 is 16 × 625, and for what is left of a sum of bytes this product is the quotient.
    *out = CONVERT(T, CONVERT(s32, CONVERT(f32, CONVERT(s32, sum >> 4)) * 0.0016f + 0.0008f));
#else
    *out = CONVERT(T, sum / 10000);
#endif
#endif
}
