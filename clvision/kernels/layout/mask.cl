// Multiplies alpha, which an odd number of channels gains here, by the mask's last channel.

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel, const VEC(T2) *mask, T opaque, float full,
                  float opacity)
{
    UNROLL for (int channel = 0; channel < OUT_CHANNELS - 1; channel++)
        out[channel] = pixel[channel];
    const VEC(T) alpha = CHANNELS == OUT_CHANNELS ? pixel[CHANNELS - 1] : SPLAT(T, opaque);
    const VEC(f32) share = CONVERT(f32, mask[CHANNELS2 - 1]) / full;
    const VEC(f32) kept = CLAMP(f32, share, SPLAT(f32, 0), SPLAT(f32, 1)) * opacity;
    out[OUT_CHANNELS - 1] =
        CONVERT(MASK(T), kept == 1.0f) ? alpha : ROUND_TO(T, CONVERT(f32, alpha) * kept, false);
}
