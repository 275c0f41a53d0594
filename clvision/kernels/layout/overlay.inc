// A pixel of T2 with CHANNELS2 channels over one of T with CHANNELS.

#include "layout/composite.inc"

INLINE void STAGE(VEC(T) *out, const VEC(T) *base, const VEC(T2) *top, int mode, float white,
                  float opaque, float top_white, float top_opaque, float opacity)
{
    VEC(f32) colour[COLOURS], cover = SPLAT(f32, opacity);
    UNROLL for (int channel = 0; channel < COLOURS; channel++) {
        colour[channel] = CONVERT(f32, top[CHANNELS2 < 3 ? 0 : channel]);
        if (white != top_white)
            colour[channel] = colour[channel] * white / top_white;
    }
    if (CHANNELS2 % 2 == 0)
        cover *= WITHIN_0_AND_1(CONVERT(f32, top[CHANNELS2 - 1]) / top_opaque);
    LOCAL(composite)(out, base, colour, cover, mode, white, opaque);
}
