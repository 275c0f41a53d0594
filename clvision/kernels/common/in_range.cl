// `inside` where each of the first TESTED channels lies within its bounds, which NaN does not.
// A channel after those is alpha, and a pixel that it hides wholly is inside too.

INLINE void STAGE(VEC(u8) *out, const VEC(T) *pixel, T low0, T low1, T low2, T low3, T high0,
                  T high1, T high2, T high3, u8 inside, u8 outside)
{
    const T low[4] = {low0, low1, low2, low3}, high[4] = {high0, high1, high2, high3};
    VEC(MASK(T)) passes = SPLAT(MASK(T), -1);
    UNROLL for (int channel = 0; channel < TESTED; channel++)
        passes &= (pixel[channel] >= low[channel]) & (pixel[channel] <= high[channel]);
    if (TESTED < CHANNELS)
        passes |= pixel[CHANNELS - 1] == (T)0;
    *out = CONVERT(s8, passes) ? SPLAT(u8, inside) : SPLAT(u8, outside);
}
