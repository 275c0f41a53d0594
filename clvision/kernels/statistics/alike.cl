// A pixel laid out as another image's: grey is repeated for each of COLOURS, and a missing alpha
// is `opaque`. OUT holds every value.

INLINE void STAGE(VEC(OUT) *out, const VEC(T) *pixel, VEC(OUT) opaque)
{
    UNROLL for (int c = 0; c < COLOURS; c++)
        out[c] = CONVERT(OUT, pixel[CHANNELS - HAS_ALPHA == 1 ? 0 : c]);
#if OUT_CHANNELS > COLOURS
    out[COLOURS] = HAS_ALPHA ? CONVERT(OUT, pixel[CHANNELS - 1]) : opaque;
#endif
}
