// The channels listed in PICKS. Known at build time, they cost only shuffles.

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel)
{
    const int picks[OUT_CHANNELS] = {PICKS};
    UNROLL for (int c = 0; c < OUT_CHANNELS; c++)
        out[c] = pixel[picks[c]];
}
