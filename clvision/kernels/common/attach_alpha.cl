// Colour, and another image's alpha. With RESCALE, the value that means opaque changes.

INLINE void STAGE(VEC(OUT) *out, const VEC(T) *colour, const VEC(T2) *other, float was_opaque,
                  float opaque)
{
    UNROLL for (int channel = 0; channel < CHANNELS; channel++)
        out[channel] = colour[channel];
#if RESCALE
    out[CHANNELS] = ROUND_TO(OUT, CONVERT(f32, other[CHANNELS2 - 1]) / was_opaque * opaque, false);
#else
    out[CHANNELS] = other[CHANNELS2 - 1];
#endif
}
