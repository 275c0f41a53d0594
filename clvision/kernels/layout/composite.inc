// A colour over a pixel of T with CHANNELS channels, of which an even number ends in alpha.

#define MODE_OVER 0
#define MODE_MULTIPLY 1
#define MODE_SCREEN 2
#define MODE_ADD 3
#define MODE_DARKEN 4
#define MODE_LIGHTEN 5

#define COLOURS (CHANNELS < 3 ? 1 : 3)
#define HAS_ALPHA (CHANNELS % 2 == 0)
#define WITHIN_0_AND_1(vector) CLAMP(f32, vector, SPLAT(f32, 0), SPLAT(f32, 1))

INLINE VEC(f32) LOCAL(blended)(VEC(f32) under, VEC(f32) over, int mode, float white)
{
    if (mode == MODE_MULTIPLY)
        return under * over / white;
    if (mode == MODE_SCREEN)
        return under + over - under * over / white;
    if (mode == MODE_DARKEN)
        return under < over ? under : over;
    if (mode == MODE_LIGHTEN)
        return under > over ? under : over;
    return over;
}

// `colour` is in the base's units, and `cover` is its opacity from 0 to 1.
INLINE void LOCAL(composite)(VEC(T) *out, const VEC(T) *base, const VEC(f32) *colour,
                             VEC(f32) cover, int mode, float white, float opaque)
{
    const VEC(f32) zero = SPLAT(f32, 0), one = SPLAT(f32, 1);
    const VEC(f32) below = HAS_ALPHA ? WITHIN_0_AND_1(CONVERT(f32, base[CHANNELS - 1]) / opaque) : one;
    const VEC(f32) showing = mode == MODE_ADD ? below : below * (1.0f - cover);
    const VEC(f32) total = cover + showing < 1.0f ? cover + showing : one;
    const VEC(MASK(T)) is_covered = CONVERT(MASK(T), cover > 0.0f);
    UNROLL for (int channel = 0; channel < COLOURS; channel++) {
        const VEC(f32) under = CONVERT(f32, base[channel]);
        VEC(f32) over = LOCAL(blended)(under, colour[channel], mode, white);
        if (HAS_ALPHA)
            over = below > 0.0f ? colour[channel] + below * (over - colour[channel]) : colour[channel];
        // What is wholly hidden may be NaN.
        VEC(f32) sum = cover * over + (showing > 0.0f ? showing * under : zero);
        if (HAS_ALPHA)
            sum /= total;
        if (!IS_FLOAT(T))
            sum = sum < white ? sum : SPLAT(f32, white);
        out[channel] = is_covered ? ROUND_TO(T, sum, false) : base[channel];
    }
    if (HAS_ALPHA)
        out[CHANNELS - 1] = is_covered ? ROUND_TO(T, total * opaque, false) : base[CHANNELS - 1];
}
