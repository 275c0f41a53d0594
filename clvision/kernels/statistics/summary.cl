// The extremes of each piece and channel, and the sums of its samples and of their squares.
//
// All sums are of integers, so their order does not matter. A sample is split into a high and a low
// limb, whose products fit. A float first becomes a 48-bit fixed-point number, scaled by the largest
// in its piece; the host makes such pieces one row high, so that tiling cannot change them.

#include "statistics/keys.h"
#include "statistics/pieces.h"

// The keys of the least and the greatest finite sample; for floats, how many samples are finite,
// −infinity and +infinity.
#define EXTREMES (IS_FLOAT(T) ? 5 : 2)

__kernel void extremes(__global s64 *found, VIEW_ARG(image), int rows)
{
    __local s64 shares[EXTREMES * SHARES_PITCH];
    const View src = VIEW(image);
    const Piece piece = own_piece(src, rows);
    const VEC(KEY) top = SPLAT(KEY, HIGHEST(KEY)), bottom = SPLAT(KEY, LOWEST(KEY));
    VEC(KEY) least = top, greatest = bottom;
#if IS_FLOAT(T)
    VEC(s32) finite = 0, below = 0, above = 0;
#endif
    FOR_EACH_OWN_VECTOR(x, y, piece) {
        const VEC(T) samples = LOAD(T, ROW(T, src, y), x, piece.end);
        const VEC(KEY) keys = KEYS_OF(samples);
        if (!IS_FLOAT(T) && LIKELY(x + LANES <= piece.end)) {
            least = MIN(KEY, least, keys);
            greatest = MAX(KEY, greatest, keys);
            continue;
        }
        VEC(MASK(T)) counts = LANES_INSIDE(T, piece.end - x);
#if IS_FLOAT(T)
        counts &= (keys > -INFINITE_KEY) & (keys < INFINITE_KEY);
        finite -= counts;
        below -= keys == -INFINITE_KEY;
        above -= keys == INFINITE_KEY;
#endif
        least = MIN(KEY, least, counts ? keys : top);
        greatest = MAX(KEY, greatest, counts ? keys : bottom);
    }
    for (int c = 0; c < src.channels; c++) {
        SHARE(shares, 0, LESSER, HIGHEST(KEY), KEY, least, c, src.channels)
        SHARE(shares, 1, GREATER, LOWEST(KEY), KEY, greatest, c, src.channels)
#if IS_FLOAT(T)
        SHARE(shares, 2, ADDED, 0, s32, finite, c, src.channels)
        SHARE(shares, 3, ADDED, 0, s32, below, c, src.channels)
        SHARE(shares, 4, ADDED, 0, s32, above, c, src.channels)
#endif
        publish(found + ((long)piece.number * src.channels + c) * EXTREMES, shares, EXTREMES, true);
    }
}

// Sums of low, low², high, high × low and high². Bytes have no high limb.
#define SUMS (BYTES(T) == 1 ? 2 : 5)
#define LIMB_BITS (BYTES(T) == 4 ? 16 : 8)
#if BYTES(T) == 4
#define SUM s64
#else
#define SUM s32
#endif

// For each lane, the power of two that brings its channel's finite samples below 2^24.
INLINE VEC(f32) lane_scales(__global const s64 *extremes, int channels)
{
    f32 scales[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        __global const s64 *own = extremes + channel_of(lane, channels) * EXTREMES;
        const int exponent = (int)GREATER(GREATER(-own[0], own[1]) >> 23, 24);
        scales[lane] = as_float((277 - exponent) << 23);
    }
    return FROM_LANES(f32, scales);
}

__kernel void sums(__global s64 *found, VIEW_ARG(image), int rows, __global const s64 *extremes)
{
    __local s64 shares[SUMS * SHARES_PITCH];
    const View src = VIEW(image);
    const Piece piece = own_piece(src, rows);
    const long first_record = (long)piece.number * src.channels;
#if IS_FLOAT(T)
    const VEC(f32) scales = lane_scales(extremes + first_record * EXTREMES, src.channels);
#endif
    VEC(SUM) totals[5] = {0, 0, 0, 0, 0};
    FOR_EACH_OWN_VECTOR(x, y, piece) {
        const VEC(T) samples = LOAD(T, ROW(T, src, y), x, piece.end);
#if IS_FLOAT(T)
        const VEC(f32) scaled = samples - samples == 0.0f ? samples * scales : SPLAT(f32, 0);
        const VEC(s32) whole = CONVERT(s32, scaled);
        const VEC(s32) fraction = CONVERT(s32, (scaled - CONVERT(f32, whole)) * 0x1p24f);
        const VEC(SUM) high = CONVERT(SUM, whole), low = CONVERT(SUM, fraction);
#else
        const VEC(SUM) wide = CONVERT(SUM, samples);
        const VEC(SUM) high = wide >> LIMB_BITS, low = wide & ((1 << LIMB_BITS) - 1);
#endif
        totals[0] += low;
        totals[1] += low * low;
        totals[2] += high;
        totals[3] += high * low;
        totals[4] += high * high;
    }
    for (int c = 0; c < src.channels; c++) {
        UNROLL for (int field = 0; field < SUMS; field++)
            SHARE(shares, field, ADDED, 0, SUM, totals[field], c, src.channels)
        publish(found + (first_record + c) * SUMS, shares, SUMS, false);
    }
}
