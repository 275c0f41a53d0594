// All channels but the last.

INLINE void STAGE(VEC(OUT) *out, const VEC(T) *pixel)
{
    UNROLL for (int channel = 0; channel < OUT_CHANNELS; channel++)
        out[channel] = pixel[channel];
}
