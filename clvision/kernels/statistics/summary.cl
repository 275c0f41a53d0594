// The extremes of each piece and channel and, while the piece is still in the cache, the sums of
// its samples and of their squares.
//
// All sums are of integers, so their order does not matter. A sample is split into a high and a low
// limb, whose products fit. A float first becomes a 48-bit fixed-point number, scaled by the
// largest in its piece; the host makes such pieces one row high, so that tiling cannot change them.
//
// Build options: T.

#include "statistics/keys.h"
#include "statistics/pieces.h"

// The keys of the least and the greatest finite sample; for floats, how many samples are finite,
// −infinity and +infinity.
#define EXTREMES (IS_FLOAT(T) ? 5 : 2)
// Sums of low, low², high, high² and high × low. Bytes have no high limb.
#define SUMS (BYTES(T) == 1 ? 2 : 5)
#define FIELDS (EXTREMES + SUMS)

INLINE void find_extremes(__global s64 *records, View src, Piece piece)
{
    const VEC(KEY) top = SPLAT(KEY, HIGHEST(KEY)), bottom = SPLAT(KEY, LOWEST(KEY));
    VEC(KEY) least = top, greatest = bottom;
#if IS_FLOAT(T)
    VEC(s32) finite = 0, below = 0, above = 0; // counted downwards, as true is −1
#endif
    FOR_EACH_OWN_VECTOR(x, y, is_full, piece) {
        const VEC(T) samples = load_own(src, piece, x, y, is_full);
        const VEC(KEY) keys = KEYS_OF(samples);
        if (!IS_FLOAT(T) && is_full) {
            least = MIN(KEY, least, keys);
            greatest = MAX(KEY, greatest, keys);
            continue;
        }
        VEC(MASK(T)) counts = first_lanes(is_full ? LANES : piece.end - x);
#if IS_FLOAT(T)
        counts &= (keys > -INFINITE_KEY) & (keys < INFINITE_KEY);
        finite += counts;
        below += keys == -INFINITE_KEY;
        above += keys == INFINITE_KEY;
#endif
        least = MIN(KEY, least, counts ? keys : top);
        greatest = MAX(KEY, greatest, counts ? keys : bottom);
    }
    for (int c = 0; c < src.channels; c++) {
        __global s64 *record = records + c * FIELDS;
        share(piece, record, 0, LEAST, CONVERT(s64, least), c);
        share(piece, record, 1, GREATEST, CONVERT(s64, greatest), c);
#if IS_FLOAT(T)
        share(piece, record, 2, TOTAL, CONVERT(s64, -finite), c);
        share(piece, record, 3, TOTAL, CONVERT(s64, -below), c);
        share(piece, record, 4, TOTAL, CONVERT(s64, -above), c);
#endif
        publish(piece, record, EXTREMES, true);
    }
}

#if BYTES(T) < 4

// Widening costs more than adding. So limbs, which are bytes, are multiplied in 16 bits, and each
// pair of those is added as one word; the upper one is also added alone, to part them afterwards.
#if ON_CPU
#define PAIRS ushort16
#define QUAD_LANES 8
#else
#define PAIRS ushort8
#define QUAD_LANES 4
#endif
#define QUADS JOIN(uint, QUAD_LANES)
#define SUM u32

// Signed samples are counted from the lowest value.
INLINE void add_limbs(VEC(SUM) *totals, View src, Piece piece, __global const s64 *records)
{
    QUADS both[5] = {0, 0, 0, 0, 0}, upper[5] = {0, 0, 0, 0, 0};
    FOR_EACH_OWN_VECTOR(x, y, is_full, piece) {
        VEC(T) samples = load_own(src, piece, x, y, is_full);
        if (IS_SIGNED(T))
            samples ^= first_lanes(is_full ? LANES : piece.end - x) ? SPLAT(T, LOWEST(T)) :
                       SPLAT(T, 0);
        const PAIRS pairs = JOIN(as_, PAIRS)(samples);
        const PAIRS low = pairs & (ushort)255, high = pairs >> (ushort)8;
        const PAIRS terms[5] = {low, low * low, high, high * high, high * low};
        UNROLL for (int n = 0; n < (BYTES(T) == 1 ? 4 : 5); n++) {
            both[n] += JOIN(as_, QUADS)(terms[n]);
            upper[n] += JOIN(as_, QUADS)(terms[n]) >> 16;
        }
    }
    u32 words[5][2][QUAD_LANES];
    UNROLL for (int n = 0; n < 5; n++) {
        JOIN(vstore, QUAD_LANES)(both[n] - (upper[n] << 16), 0, words[n][0]);
        JOIN(vstore, QUAD_LANES)(upper[n], 0, words[n][1]);
    }
    UNROLL for (int field = 0; field < SUMS; field++) {
        u32 lanes[LANES];
        FOR_EACH_LANE(lane) {
            // Of bytes, the even ones were taken as low limbs and the odd ones as high.
            const int pair = lane * BYTES(T) / 2, n = field + lane * BYTES(T) % 2 * 2;
            lanes[lane] = words[n][pair % 2][pair / 2];
        }
        totals[field] = FROM_LANES(u32, lanes);
    }
}

#else

#define SUM s64

// For each lane, the power of two that brings its channel's finite samples below 2^24.
INLINE VEC(f32) lane_scales(__global const s64 *records, Piece piece)
{
    f32 scales[LANES];
    FOR_EACH_LANE(lane) {
        __global const s64 *own = records + channel_of(lane, piece.worker, piece.channels) * FIELDS;
        const int exponent = max((int)(max(-own[0], own[1]) >> 23), 24);
        scales[lane] = as_float((277 - exponent) << 23);
    }
    return FROM_LANES(f32, scales);
}

INLINE void add_limbs(VEC(SUM) *totals, View src, Piece piece, __global const s64 *records)
{
    UNROLL for (int field = 0; field < SUMS; field++)
        totals[field] = 0;
#if IS_FLOAT(T)
    const VEC(f32) scales = lane_scales(records, piece);
#endif
    FOR_EACH_OWN_VECTOR(x, y, is_full, piece) {
        const VEC(T) samples = load_own(src, piece, x, y, is_full);
#if IS_FLOAT(T)
        const VEC(f32) scaled = samples - samples == 0.0f ? samples * scales : SPLAT(f32, 0);
        const VEC(s32) units = CONVERT(s32, scaled);
        const VEC(s32) fraction = CONVERT(s32, (scaled - CONVERT(f32, units)) * 0x1p24f);
        const VEC(s64) high = CONVERT(s64, units), low = CONVERT(s64, fraction);
#else
        const VEC(s64) high = CONVERT(s64, samples >> 16), low = CONVERT(s64, samples & 0xFFFF);
#endif
        totals[0] += low, totals[1] += low * low;
        totals[2] += high, totals[3] += high * high;
        totals[4] += high * low;
    }
}

#endif

#if HAS_AVX2 && BYTES(T) == 1

// With one channel no lane has to be kept apart, so an instruction adds eight samples, or two
// squares, and one pass will do.
INLINE void summarize_grey(__global s64 *record, View src, Piece piece)
{
    VEC(u8) least = SPLAT(u8, 255), greatest = SPLAT(u8, 0);
    long4 sums = 0;
    int8 squares[2] = {0, 0};
    FOR_EACH_OWN_VECTOR(x, y, is_full, piece) {
        const VEC(u8) samples = load_own(src, piece, x, y, is_full);
        least = MIN(u8, least, is_full ? samples : first_lanes(piece.end - x) ? samples : least);
        greatest = MAX(u8, greatest, samples);
        sums += sum_bytes(samples);
        const short16 low = as_short16(samples) & (short)255;
        const short16 high = as_short16(as_ushort16(samples) >> (ushort)8);
        squares[0] += multiply_add_pairs(low, low);
        squares[1] += multiply_add_pairs(high, high);
    }
    share(piece, record, 0, LEAST, CONVERT(s64, least), 0);
    share(piece, record, 1, GREATEST, CONVERT(s64, greatest), 0);
    record[2] = sums.s0 + sums.s1 + sums.s2 + sums.s3, record[3] = 0;
    for (int n = 0; n < 8; n++)
        record[3] += (long)squares[0][n] + squares[1][n];
}

#endif

__kernel void summarize(__global s64 *found, VIEW_ARG(image), int rows, int with_sums)
{
    __local s64 shares[SHARES_LENGTH(SUMS)];
    const View src = VIEW(image);
    Piece piece = own_piece(src, rows, shares);
    __global s64 *records = found + (long)piece.number * src.channels * FIELDS;
#if HAS_AVX2 && BYTES(T) == 1
    if (src.channels == 1 && with_sums) {
        summarize_grey(records, src, piece);
        return;
    }
#endif
    FOR_EACH_WORKER(piece)
        find_extremes(records, src, piece);

    // On a GPU all work-items go on to the barriers, whether or not there is work.
    if (ON_CPU && !with_sums)
        return;
    piece.bottom = with_sums ? piece.bottom : piece.top;
    FOR_EACH_WORKER(piece) {
        VEC(SUM) totals[SUMS];
        add_limbs(totals, src, piece, records);
        for (int c = 0; c < (with_sums ? src.channels : 0); c++) {
            __global s64 *record = records + c * FIELDS + EXTREMES;
            UNROLL for (int field = 0; field < SUMS; field++)
                share(piece, record, field, TOTAL, CONVERT(s64, totals[field]), c);
            publish(piece, record, SUMS, false);
        }
    }
}
