// The same picture with more channels, or with RESCALE in another type or to another white.
// An even number of channels ends in alpha.

INLINE VEC(OUT) LOCAL(rescaled)(VEC(T) value, float was, float now)
{
#if RESCALE
    return ROUND_TO(OUT, CONVERT(f32, value) * now / was, false);
#else
    return value;
#endif
}

INLINE void STAGE(VEC(OUT) *out, const VEC(T) *pixel, float was_white, float white,
                  float was_opaque, OUT opaque)
{
    UNROLL for (int channel = 0; channel < (OUT_CHANNELS < 3 ? 1 : 3); channel++)
        out[channel] = LOCAL(rescaled)(pixel[CHANNELS < 3 ? 0 : channel], was_white, white);
#if CHANNELS % 2 == 0
    out[OUT_CHANNELS - 1] = LOCAL(rescaled)(pixel[CHANNELS - 1], was_opaque, opaque);
#elif OUT_CHANNELS % 2 == 0
    out[OUT_CHANNELS - 1] = SPLAT(OUT, opaque);
#endif
}
