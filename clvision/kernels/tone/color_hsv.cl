// RGB to HSV, or with TO_RGB back. A whole turn of hue is WHITE + 1 steps, or 1 for floats.

#include "tone/color.inc"

#define HIGHER(a, b) ((a) > (b) ? (a) : (b))
#define LOWER(a, b) ((a) < (b) ? (a) : (b))

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel)
{
    const float turn = IS_FLOAT(T) ? 1.0f : WHITE + 1.0f;
    const VEC(f32) zero = 0.0f, one = 1.0f;
    VEC(f32) in[3];
    LOCAL(colours)(in, pixel);
#if TO_RGB
    const VEC(f32) turns = IS_FLOAT(T) ? in[0] - EACH_F32(floor, in[0]) : in[0];
    const VEC(f32) sixths = turns * (6.0f / turn), chroma = in[2] * in[1] * (1.0f / WHITE);
    UNROLL for (int c = 0; c < 3; c++) {
        // A channel is full for a sixth of a turn either side of its own hue, then fades in another.
        VEC(f32) away = sixths - 2.0f * c;
        away = HIGHER(away, -away);
        away = LOWER(away, 6.0f - away) - 1.0f;
        away = HIGHER(zero, away);
        out[c] = LOCAL(nearest)(in[2] - chroma * LOWER(one, away));
    }
#else
    const VEC(f32) red = in[0], green = in[1], blue = in[2];
    VEC(f32) value = HIGHER(red, green), least = LOWER(red, green);
    value = HIGHER(value, blue), least = LOWER(least, blue);
    const VEC(f32) chroma = value - least;
    // The hue in sixths of a turn, times the chroma.
    const VEC(f32) reddish = green < blue ? green - blue + 6.0f * chroma : green - blue;
    const VEC(f32) arc = value == red     ? reddish
                         : value == green ? blue - red + 2.0f * chroma
                                          : red - green + 4.0f * chroma;
    VEC(f32) hue = arc * turn / (chroma == 0.0f ? one : 6.0f * chroma);
    hue = hue >= (IS_FLOAT(T) ? turn : turn - 0.5f) ? zero : hue;
    out[0] = LOCAL(nearest)(hue);
    out[1] = LOCAL(nearest)(value == 0.0f ? zero : chroma * WHITE / value);
    out[2] = LOCAL(cut)(value);
#endif
    LOCAL(pass_fourth)(out, pixel);
}
