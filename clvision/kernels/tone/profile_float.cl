// From one profile to another in floats: a curve to light, a matrix, and a curve back. A table has
// a curve for each channel, one after the other. An entry is two floats: where a segment starts,
// and how much it rises. `encoding` goes by the square root of the light.
//
// With BY_VALUE, `decoding` is instead one float for each 16-bit value, for all channels.
// With HLG, a fourth curve in `decoding` gives the display's gain by the square root of the scene's
// luminance. With COMPRESSES, light above KNEE is squeezed in below 1, keeping its hue.

#define SEGMENTS 4096

// NaN becomes `low`.
INLINE VEC(f32) LOCAL(within)(VEC(f32) value, float low, float high)
{
    value = value > low ? value : SPLAT(f32, low);
    return value < high ? value : SPLAT(f32, high);
}

// Beyond 0 and 1 the curve goes straight on.
INLINE VEC(f32) LOCAL(along)(__global const u64 *curves, int number, VEC(f32) value)
{
    const VEC(f32) place = value * (float)SEGMENTS;
    const VEC(s32) segment = CONVERT(s32, LOCAL(within)(place, 0.0f, SEGMENTS - 1));
    u32 segments[LANES];
    u64 found[LANES];
    TO_LANES(u32, segments, CONVERT(u32, segment + number * SEGMENTS));
    UNROLL for (int lane = 0; lane < LANES; lane++)
        found[lane] = curves[segments[lane]];
    const VEC(u64) both = FROM_LANES(u64, found);
    const VEC(f32) start = REINTERPRET(f32, CONVERT(u32, both));
    return start + REINTERPRET(f32, CONVERT(u32, both >> 32)) * (place - CONVERT(f32, segment));
}

INLINE VEC(f32) LOCAL(along_by_root)(__global const u64 *curves, int number, VEC(f32) value)
{
    return LOCAL(along)(curves, number, EACH_F32(sqrt, LOCAL(within)(value, 0.0f, 1.0f)));
}

// sRGB's own curve needs no table: above its straight foot, a polynomial in the fourth root of
// the light is within 0.3 of 65535.
INLINE VEC(f32) LOCAL(in_srgb)(VEC(f32) value)
{
    const VEC(f32) light = LOCAL(within)(value, 0.0f, 1.0f);
    const VEC(f32) r = EACH_F32(sqrt, EACH_F32(sqrt, light));
    const VEC(f32) high = (0.0601084496f * r - 0.227362318f) * r + 0.382170236f;
    const VEC(f32) slope = ((high * r - 0.433084468f) * r + 0.916748086f) * r + 1.05984755f;
    return light > 0.0031308f ? 1.0f + (r - 1.0f) * slope : light * 12.92f;
}

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel, __global const u64 *decoding,
                  __global const u64 *encoding, float white, float rr, float rg, float rb, float gr,
                  float gg, float gb, float br, float bg, float bb)
{
    const float weights[3][3] = {{rr, rg, rb}, {gr, gg, gb}, {br, bg, bb}};
    VEC(f32) own[3], light[3];
    UNROLL for (int c = 0; c < 3; c++) {
#if BY_VALUE
        u16 values[LANES];
        f32 found[LANES];
        TO_LANES(u16, values, pixel[c % CHANNELS]);
        UNROLL for (int lane = 0; lane < LANES; lane++)
            found[lane] = ((__global const f32 *)decoding)[values[lane]];
        own[c] = FROM_LANES(f32, found);
#else
        const VEC(f32) value = CONVERT(f32, pixel[c % CHANNELS]) * (1.0f / white);
        own[c] = LOCAL(along)(decoding, c, IS_FLOAT(T) ? LOCAL(within)(value, -1.0f, 1e6f) : value);
#endif
    }
#if HLG
    const VEC(f32) luminance = own[0] * 0.2627f + own[1] * 0.678f + own[2] * 0.0593f;
    const VEC(f32) gain = LOCAL(along_by_root)(decoding, 3, luminance);
    UNROLL for (int c = 0; c < 3; c++)
        own[c] *= gain;
#endif
    UNROLL for (int c = 0; c < 3; c++)
        light[c] = own[0] * weights[c][0] + own[1] * weights[c][1] + own[2] * weights[c][2];
#if COMPRESSES
    const VEC(f32) brightest = MAX(f32, light[0], MAX(f32, light[1], light[2]));
    const VEC(f32) peak = LOCAL(within)(brightest, KNEE, 1e9f);
    const VEC(f32) above = peak - KNEE;
    const VEC(f32) share = (KNEE + (1.0f - KNEE) * above / (above + (1.0f - KNEE))) / peak;
    UNROLL for (int c = 0; c < 3; c++)
        light[c] *= share;
#endif
    UNROLL for (int c = 0; c < OUT_CHANNELS; c++)
#if TO_SRGB
        out[c] = ROUND_TO(T, LOCAL(in_srgb)(light[c]) * white, false);
#else
        out[c] = ROUND_TO(T, LOCAL(along_by_root)(encoding, c, light[c]) * white, false);
#endif
}
