// Grey or RGB as RGB with alpha.

#include "tone/color.inc"

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel)
{
    UNROLL for (int c = 0; c < 3; c++)
        out[c] = pixel[CHANNELS < 3 ? 0 : c];
    LOCAL(pass_fourth)(out, pixel);
}
