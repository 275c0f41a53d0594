// Where each channel's least and greatest value lie: every piece finds and counts its own, and
// then only the few pieces that hold the first of the image's are searched.
//
// Build options: T.
#include "lib/any.h"
#include "statistics/keys.h"
#include "statistics/pieces.h"

// The keys of the least and the greatest sample, and how often each occurs.
#define FIELDS 4

INLINE void find_ends(__global s64 *records, View src, Piece piece)
{
    const VEC(KEY) top = SPLAT(KEY, HIGHEST(KEY)), bottom = SPLAT(KEY, LOWEST(KEY));
    VEC(KEY) least = top, greatest = bottom;
    FOR_EACH_OWN_VECTOR(x, y, is_full, piece) {
        const VEC(T) samples = load_own(src, piece, x, y, is_full);
        VEC(MASK(T)) counts = is_full ? SPLAT(MASK(T), -1) : first_lanes(piece.end - x);
        if (IS_FLOAT(T))
            counts &= samples == samples;
        least = MIN(KEY, least, counts ? KEYS_OF(samples) : top);
        greatest = MAX(KEY, greatest, counts ? KEYS_OF(samples) : bottom);
    }
    for (int c = 0; c < src.channels; c++) {
        share(piece, records + c * FIELDS, 0, LEAST, CONVERT(s64, least), c);
        share(piece, records + c * FIELDS, 1, GREATEST, CONVERT(s64, greatest), c);
        publish(piece, records + c * FIELDS, 2, true);
    }
}

INLINE void count_ends(__global s64 *records, View src, Piece piece)
{
    KEY keys[2][LANES];
    FOR_EACH_LANE(lane)
        UNROLL for (int end = 0; end < 2; end++)
            keys[end][lane] = (KEY)records[channel_of(lane, piece.worker, src.channels) * FIELDS + end];
    const VEC(KEY) least = FROM_LANES(KEY, keys[0]), greatest = FROM_LANES(KEY, keys[1]);
    VEC(s16) at_least = (s16)0, at_greatest = (s16)0; // counted downwards, as true is −1
    // Widening costs more than counting, so the latest are counted in the samples' own width.
    VEC(MASK(T)) new_least = SPLAT(MASK(T), 0), new_greatest = SPLAT(MASK(T), 0);
    int room = CHAR_MAX;
    FOR_EACH_OWN_VECTOR(x, y, is_full, piece) {
        const VEC(T) samples = load_own(src, piece, x, y, is_full);
        VEC(MASK(T)) counts = is_full ? SPLAT(MASK(T), -1) : first_lanes(piece.end - x);
        if (IS_FLOAT(T))
            counts &= samples == samples;
        new_least += counts & (KEYS_OF(samples) == least);
        new_greatest += counts & (KEYS_OF(samples) == greatest);
        if (!LIKELY(--room)) {
            at_least += CONVERT(s16, new_least), at_greatest += CONVERT(s16, new_greatest);
            new_least = new_greatest = SPLAT(MASK(T), 0), room = CHAR_MAX;
        }
    }
    at_least += CONVERT(s16, new_least), at_greatest += CONVERT(s16, new_greatest);
    for (int c = 0; c < src.channels; c++) {
        share(piece, records + c * FIELDS + 2, 0, TOTAL, CONVERT(s64, -at_least), c);
        share(piece, records + c * FIELDS + 2, 1, TOTAL, CONVERT(s64, -at_greatest), c);
        publish(piece, records + c * FIELDS + 2, 2, false);
    }
}

__kernel void find_extremes(__global s64 *found, VIEW_ARG(image), int rows)
{
    __local s64 shares[SHARES_LENGTH(2)];
    const View src = VIEW(image);
    Piece piece = own_piece(src, rows, shares);
    __global s64 *records = found + (long)piece.number * src.channels * FIELDS;
    FOR_EACH_WORKER(piece)
        find_ends(records, src, piece);
    FOR_EACH_WORKER(piece)
        count_ends(records, src, piece);
}

typedef struct {
    s64 left, top, channel, key;
    s64 first, count; // its part of the list
} Search;

#define STRIDE 16

// Whether any channel has the key. On a CPU that is far quicker to tell than where.
INLINE bool may_hold(__global const T *row, int first, int end, KEY key)
{
    VEC(MASK(T)) found = SPLAT(MASK(T), end - first < LANES ? -1 : 0);
    for (int x = first; x < end && end - first >= LANES; x += LANES) {
        const VEC(T) samples = LOAD_AT(T, row + min(x, end - LANES));
        found |= KEYS_OF(samples) == SPLAT(KEY, key);
    }
    return ANY(found);
}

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
        if (ON_CPU && !may_hold(ROW(T, src, y), search.left * src.channels, right * src.channels, search.key))
            continue;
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
