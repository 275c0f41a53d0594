// Where each channel's least and greatest value lie: every piece finds and counts its own, and
// then only the few pieces that hold the first of the image's are searched.
#include "lib/any.h"
#include "statistics/keys.h"
#include "statistics/pieces.h"

// The keys of the least and the greatest sample, and how often each occurs.
#define FIELDS 4

INLINE void find_ends(__global s64 *records, View src, Piece piece, __local s64 *shares)
{
    const VEC(KEY) top = SPLAT(KEY, HIGHEST(KEY)), bottom = SPLAT(KEY, LOWEST(KEY));
    VEC(KEY) least = top, greatest = bottom;
    FOR_EACH_OWN_VECTOR(piece) {
        const VEC(T) samples = LOAD_OWN(src, piece);
        VEC(MASK(T)) counts = whole ? SPLAT(MASK(T), -1) : LANES_INSIDE(T, piece.end - x);
        if (IS_FLOAT(T))
            counts &= samples == samples;
        least = MIN(KEY, least, counts ? KEYS_OF(samples) : top);
        greatest = MAX(KEY, greatest, counts ? KEYS_OF(samples) : bottom);
    }
    for (int c = 0; c < src.channels; c++) {
        SHARE(records + c * FIELDS, shares, 0, LEAST, least, c, piece)
        SHARE(records + c * FIELDS, shares, 1, GREATEST, greatest, c, piece)
        publish(records + c * FIELDS, shares, 2, true, piece);
    }
}

INLINE void count_ends(__global s64 *records, View src, Piece piece, __local s64 *shares)
{
    KEY keys[2][LANES];
    FOR_EACH_LANE(lane)
        UNROLL for (int end = 0; end < 2; end++)
            keys[end][lane] = (KEY)records[channel_of(lane, piece.worker, src.channels) * FIELDS + end];
    const VEC(KEY) least = FROM_LANES(KEY, keys[0]), greatest = FROM_LANES(KEY, keys[1]);
    VEC(s16) at_least = (s16)0, at_greatest = (s16)0; // counted downwards, as true is −1
    FOR_EACH_OWN_VECTOR(piece) {
        const VEC(T) samples = LOAD_OWN(src, piece);
        VEC(MASK(T)) counts = whole ? SPLAT(MASK(T), -1) : LANES_INSIDE(T, piece.end - x);
        if (IS_FLOAT(T))
            counts &= samples == samples;
        const VEC(MASK(T)) is_least = counts & (KEYS_OF(samples) == least);
        const VEC(MASK(T)) is_greatest = counts & (KEYS_OF(samples) == greatest);
        // Few vectors have either, and widening costs more than looking.
        if (!ON_CPU || ANY(is_least | is_greatest))
            at_least += CONVERT(s16, is_least), at_greatest += CONVERT(s16, is_greatest);
    }
    for (int c = 0; c < src.channels; c++) {
        SHARE(records + c * FIELDS + 2, shares, 0, TOTAL, -at_least, c, piece)
        SHARE(records + c * FIELDS + 2, shares, 1, TOTAL, -at_greatest, c, piece)
        publish(records + c * FIELDS + 2, shares, 2, false, piece);
    }
}

__kernel void find_extremes(__global s64 *found, VIEW_ARG(image), int rows)
{
    DECLARE_SHARES(2);
    const View src = VIEW(image);
    Piece piece = own_piece(src, rows);
    __global s64 *records = found + (long)piece.number * src.channels * FIELDS;
    FOR_EACH_WORKER(piece)
        find_ends(records, src, piece, shares);
    FOR_EACH_WORKER(piece)
        count_ends(records, src, piece, shares);
}

typedef struct {
    s64 left, top, channel, key;
    s64 first, count; // its part of the list
} Search;

#define STRIDE 16

// A work-item lists x and y of the first `count` matches in a piece, which is known to have them.
__kernel void list_equal(__global int *list, VIEW_ARG(image), __global const Search *searches,
                         int total)
{
    if (get_global_id(0) >= total)
        return;
    const View src = VIEW(image);
    const Search search = searches[get_global_id(0)];
    const int right = min((int)search.left + PIECE_WIDTH, src.width);
    __global int *next = list + 2 * search.first, *end = next + 2 * search.count;
    for (int y = search.top; next < end && y < src.height; y++) {
        __global const T *row = ROW(T, src, y) + search.channel;
        for (int left = search.left; next < end && left < right; left += STRIDE) {
            // Several loads at once, so that a GPU does not wait for each.
            uint matches = 0;
            UNROLL for (int n = 0; n < STRIDE; n++) {
                const T sample = row[min(left + n, right - 1) * src.channels];
                matches |= KEY_OF(sample) == (KEY)search.key ? 1u << n : 0;
            }
            for (int x = left; matches && next < end && x < right; x++, matches >>= 1)
                if (matches & 1)
                    *next++ = x, *next++ = y;
        }
    }
}
