// A picture with alpha over an opaque colour. For u8 the sum is exact before it is divided.

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel, float red, float green, float blue,
                  float opaque)
{
    const float background[3] = {red, green, blue};
    const VEC(f32) alpha = CLAMP(f32, CONVERT(f32, pixel[CHANNELS - 1]), SPLAT(f32, 0),
                                 SPLAT(f32, opaque));
    UNROLL for (int channel = 0; channel < CHANNELS - 1; channel++) {
        // What is wholly hidden may be NaN.
        const VEC(f32) own = alpha > 0.0f ? CONVERT(f32, pixel[channel]) * alpha : alpha;
        const VEC(f32) mixed = (own + background[channel] * (opaque - alpha)) / opaque;
        out[channel] = CONVERT(MASK(T), alpha == opaque) ? pixel[channel] : ROUND_TO(T, mixed, false);
    }
}
