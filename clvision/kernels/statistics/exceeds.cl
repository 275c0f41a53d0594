// 255 where any channel is above `limit`, and 0 elsewhere.

INLINE void STAGE(VEC(u8) *out, const VEC(T) *pixel, VEC(T) limit)
{
    VEC(T) largest = pixel[0];
    UNROLL for (int c = 1; c < CHANNELS; c++)
        largest = MAX(T, largest, pixel[c]);
    *out = CONVERT(u8, largest > limit);
}
