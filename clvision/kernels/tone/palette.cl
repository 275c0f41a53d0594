// Gives each u8 pixel the row of `results` that belongs to the nearest of `count` points.
//
// To dither, it looks from the nearest point towards the pixel for the first neighbour on that
// side, and mixes the two in the ratio that comes closest. A third point then mends that mix. The
// Bayer matrix picks among them by their shares.

#define HAS_ALPHA (CHANNELS % 2 == 0)
// As in ops/tone/_palette.py.
#define APART 1000.0f
#define ENTRY(lane, table, at, channel) table[at[lane] * CHANNELS + channel]

// From 0 to 1. The bits of x ^ y and of y, interleaved and reversed, are the matrix's entry.
INLINE VEC(f32) LOCAL(bayer)(VEC(s32) x, int y)
{
    VEC(s32) entry = SPLAT(s32, 0);
    UNROLL for (int bit = 0; bit < 4; bit++)
        entry = entry << 2 | ((x ^ y) >> bit & 1) << 1 | (y >> bit & 1);
    return (CONVERT(f32, entry) + 0.5f) / 256.0f;
}

INLINE void LOCAL(gather)(VEC(f32) *point, __global const float *points, VEC(s32) numbers)
{
    int at[LANES];
    TO_LANES(s32, at, numbers);
    UNROLL for (int channel = 0; channel < CHANNELS; channel++)
        point[channel] = (VEC(f32))(EACH_LANE(ENTRY, points, at, channel));
}

INLINE VEC(s32) LOCAL(nearest)(const VEC(f32) *own, __global const float *points, int count)
{
    VEC(s32) best = SPLAT(s32, 0);
    VEC(f32) least = SPLAT(f32, INFINITY);
    for (int number = 0; number < count; number++) {
        VEC(f32) distance = SPLAT(f32, 0);
        UNROLL for (int channel = 0; channel < CHANNELS; channel++) {
            const VEC(f32) apart = own[channel] - points[number * CHANNELS + channel];
            distance += apart * apart;
        }
        best = distance < least ? SPLAT(s32, number) : best;
        least = distance < least ? distance : least;
    }
    return best;
}

INLINE VEC(s32) LOCAL(dithered)(const VEC(f32) *own, __global const float *points, int count,
                                VEC(s32) chosen, VEC(f32) chance)
{
    VEC(f32) mix[CHANNELS], other[CHANNELS];
    LOCAL(gather)(mix, points, chosen);
    for (int round = 0; round < 2; round++) {
        VEC(s32) best = chosen;
        VEC(f32) share = SPLAT(f32, 0);
        for (int number = 0; number < count; number++) {
            VEC(f32) along = SPLAT(f32, 0), length = SPLAT(f32, 0);
            UNROLL for (int channel = 0; channel < CHANNELS; channel++) {
                const VEC(f32) way = points[number * CHANNELS + channel] - mix[channel];
                along += way * (own[channel] - mix[channel]);
                length += way * way;
            }
            // Opaque, translucent and transparent colours are not mixed.
            const VEC(s32) is_better = (along > share * length) & (length < APART * APART);
            best = is_better ? SPLAT(s32, number) : best;
            share = is_better ? along / length : share;
        }
        share = share < 1.0f ? share : SPLAT(f32, 1);
        LOCAL(gather)(other, points, best);
        UNROLL for (int channel = 0; channel < CHANNELS; channel++)
            mix[channel] += (other[channel] - mix[channel]) * share;
        chosen = chance < share ? best : chosen;
        chance = chance < share ? chance / share : (chance - share) / (1.0f - share);
    }
    return chosen;
}

INLINE void STAGE(VEC(u8) *out, const VEC(u8) *pixel, VEC(s32) x, s32 y,
                  __global const float *points, __global const u8 *results, int count, int dither)
{
    VEC(f32) own[CHANNELS];
    const VEC(f32) alpha = CONVERT(f32, pixel[CHANNELS - 1]);
    UNROLL for (int channel = 0; channel < CHANNELS; channel++)
        own[channel] = CONVERT(f32, pixel[channel]) * (HAS_ALPHA ? alpha / 255.0f : SPLAT(f32, 1));
    if (HAS_ALPHA)
        own[CHANNELS - 1] = alpha == 255.0f ? alpha + APART : alpha == 0.0f ? alpha - APART : alpha;
    VEC(s32) chosen = LOCAL(nearest)(own, points, count);
    if (dither)
        chosen = LOCAL(dithered)(own, points, count, chosen, LOCAL(bayer)(x, y));
    int at[LANES];
    TO_LANES(s32, at, chosen);
    UNROLL for (int channel = 0; channel < CHANNELS; channel++)
        out[channel] = (VEC(u8))(EACH_LANE(ENTRY, results, at, channel));
}
