// sRGB to CIE L*a*b* under D65, or with TO_RGB back. Devices differ in pow and cbrt, so roots are
// found by Newton's method, from a first guess that scales the exponent's bits.

#include "tone/color.inc"

#define STEPS (BYTES(T) == 1 ? 2 : 3)
#define KNEE (6.0f / 29.0f)
#define SLOPE (3.0f * KNEE * KNEE)
#define FOOT (4.0f / 29.0f)

// x to the power of -1 / n, for n of 3 or 5 and a positive x.
INLINE VEC(f32) LOCAL(inverse_root)(VEC(f32) x, int n)
{
    const VEC(f32) exponent = CONVERT(f32, REINTERPRET(s32, x)) * (1.0f / n);
    VEC(f32) root = REINTERPRET(f32, (n == 3 ? 0x54A21D2A : 0x4C2B8000) - CONVERT(s32, exponent));
    const VEC(f32) share = x * (1.0f / n);
    UNROLL for (int step = 0; step < STEPS + (n == 5 && STEPS == 3); step++) {
        const VEC(f32) square = root * root;
        root = root * (1.0f + 1.0f / n - share * root * (n == 3 ? square : square * square));
    }
    return root;
}

INLINE VEC(f32) LOCAL(cube_root)(VEC(f32) x)
{
    const VEC(f32) inverse = LOCAL(inverse_root)(x, 3);
    return x * inverse * inverse;
}

INLINE VEC(f32) LOCAL(to_light)(VEC(f32) coded)
{
    const VEC(f32) base = (coded + 0.055f) * (1.0f / 1.055f);
    const VEC(f32) power = base * LOCAL(inverse_root)(base, 5); // 2.4 is three times 4/5
    return coded > 0.04045f ? power * power * power : coded * (1.0f / 12.92f);
}

INLINE VEC(f32) LOCAL(from_light)(VEC(f32) light)
{
    const VEC(f32) third = LOCAL(cube_root)(light), sixth = EACH_F32(sqrt, third);
    const VEC(f32) power = third * EACH_F32(sqrt, sixth); // 1 / 2.4 is 1/3 + 1/12
    return light > 0.0031308f ? power * 1.055f - 0.055f : light * 12.92f;
}

INLINE VEC(f32) LOCAL(compress)(VEC(f32) t)
{
    return t > KNEE * KNEE * KNEE ? LOCAL(cube_root)(t) : t * (1.0f / SLOPE) + FOOT;
}

INLINE VEC(f32) LOCAL(expand)(VEC(f32) f)
{
    return f > KNEE ? f * f * f : (f - FOOT) * SLOPE;
}

// A row of a matrix between RGB and XYZ over the white point. Its weights add up to 1, which leaves
// the middle one unsaid, and grey exactly grey.
INLINE VEC(f32) LOCAL(mix)(const VEC(f32) *from, float first, float last)
{
    return from[1] + (from[0] - from[1]) * first + (from[2] - from[1]) * last;
}

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel)
{
    const float l_unit = IS_FLOAT(T) ? 1.0f : WHITE / 100.0f;
    const float ab_unit = IS_FLOAT(T) ? 1.0f : WHITE / 255.0f;
    const float neutral = IS_FLOAT(T) ? 0.0f : 128.0f * ab_unit;
    VEC(f32) in[3];
    LOCAL(colours)(in, pixel);
#if TO_RGB
    const VEC(f32) y = in[0] * (1.0f / (116.0f * l_unit)) + FOOT;
    const VEC(f32) x = y + (in[1] - neutral) * (1.0f / (500.0f * ab_unit));
    const VEC(f32) z = y - (in[2] - neutral) * (1.0f / (200.0f * ab_unit));
    const VEC(f32) xyz[3] = {LOCAL(expand)(x), LOCAL(expand)(y), LOCAL(expand)(z)};
    const VEC(f32) light[3] = {LOCAL(mix)(xyz, 3.0799551f, -0.5428161f),
                               LOCAL(mix)(xyz, -0.9212586f, 0.0452475f),
                               LOCAL(mix)(xyz, 0.0528874f, 1.1511385f)};
    UNROLL for (int c = 0; c < 3; c++)
        out[c] = LOCAL(nearest)(LOCAL(from_light)(light[c]) * WHITE);
#else
    UNROLL for (int c = 0; c < 3; c++)
        in[c] = LOCAL(to_light)(in[c] * (1.0f / WHITE));
    const VEC(f32) x = LOCAL(compress)(LOCAL(mix)(in, 0.4339499f, 0.1898403f));
    const VEC(f32) y = LOCAL(compress)(LOCAL(mix)(in, 0.2126729f, 0.0721750f));
    const VEC(f32) z = LOCAL(compress)(LOCAL(mix)(in, 0.0177566f, 0.8727755f));
    out[0] = LOCAL(nearest)((y - FOOT) * (116.0f * l_unit));
    out[1] = LOCAL(nearest)((x - y) * (500.0f * ab_unit) + neutral);
    out[2] = LOCAL(nearest)((y - z) * (200.0f * ab_unit) + neutral);
#endif
    LOCAL(pass_fourth)(out, pixel);
}
