// Colour times opacity, and alpha, as floats. Opaque pixels keep their exact values.

INLINE void STAGE(VEC(f32) *out, const VEC(T) *pixel, float opaque)
{
    const VEC(f32) alpha = CONVERT(f32, pixel[CHANNELS - 1]), opacity = alpha / opaque;
    UNROLL for (int channel = 0; channel < CHANNELS - 1; channel++)
        out[channel] = CONVERT(f32, pixel[channel]) * opacity;
    out[CHANNELS - 1] = alpha;
}
