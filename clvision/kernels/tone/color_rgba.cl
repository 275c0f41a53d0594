// Grey or RGB as RGB with alpha. `opaque` is an argument because compilers shuffle a constant badly.

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel, VEC(T) opaque)
{
    UNROLL for (int c = 0; c < 3; c++)
        out[c] = pixel[CHANNELS < 3 ? 0 : c];
    out[3] = CHANNELS % 2 ? opaque : pixel[CHANNELS - 1];
}
