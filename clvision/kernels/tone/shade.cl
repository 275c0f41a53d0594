// A value's colour from a LUT of 256 reds, greens and blues, which begins at `low`. NaN is black.
// With ADDS, that colour is added to the picture so far.
//
// Build options: ADDS.

#define SHADE_AT(lane, column) column[indices[lane]]

INLINE void STAGE(VEC(u8) *out, const VEC(T) *pixel,
#if ADDS
                  const VEC(u8) *so_far,
#endif
                  __global const u8 *lut, float low, float span)
{
    const VEC(f32) value = CONVERT(f32, pixel[0]);
    const VEC(f32) level = (value - low) * 255.0f / span;
    u8 indices[LANES];
    TO_LANES(u8, indices, ROUND_TO(u8, level, false));
    UNROLL for (int channel = 0; channel < 3; channel++) {
        __global const u8 *column = lut + 256 * channel;
        const VEC(f32) shade = CONVERT(f32, (VEC(u8))(EACH_LANE(SHADE_AT, column)));
        VEC(f32) sum = value == value ? shade : SPLAT(f32, 0);
#if ADDS
        sum += CONVERT(f32, so_far[channel]);
#endif
        out[channel] = ROUND_TO(u8, sum, false);
    }
}
