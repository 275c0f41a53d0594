// Where each channel's least and greatest value lie: they are counted in every piece, and
// then only the few pieces that hold the first of them are searched.

#include "statistics/keys.h"
#include "statistics/pieces.h"

// `wanted` has two keys for each channel.
__kernel void count_equal(__global s64 *found, VIEW_ARG(image), int rows,
                          __global const s64 *wanted)
{
    DECLARE_SHARES(2);
    const View src = VIEW(image);
    Piece piece = own_piece(src, rows);
    FOR_EACH_WORKER(piece) {
        KEY keys[2][LANES];
        FOR_EACH_LANE(lane)
            UNROLL for (int end = 0; end < 2; end++)
                keys[end][lane] =
                    (KEY)wanted[2 * channel_of(lane, piece.worker, src.channels) + end];
        const VEC(KEY) least = FROM_LANES(KEY, keys[0]), greatest = FROM_LANES(KEY, keys[1]);
        VEC(s16) at_least = (s16)0, at_greatest = (s16)0; // counted downwards, as true is −1
        FOR_EACH_OWN_VECTOR(piece) {
            const VEC(T) samples = LOAD_OWN(src, piece);
            VEC(MASK(T)) inside = SPLAT(MASK(T), -1);
            if (!whole)
                inside = LANES_INSIDE(T, piece.end - x);
            at_least += CONVERT(s16, inside & (KEYS_OF(samples) == least));
            at_greatest += CONVERT(s16, inside & (KEYS_OF(samples) == greatest));
        }
        for (int c = 0; c < src.channels; c++) {
            __global s64 *record = found + ((long)piece.number * src.channels + c) * 2;
            SHARE(record, shares, 0, TOTAL, -at_least, c, piece)
            SHARE(record, shares, 1, TOTAL, -at_greatest, c, piece)
            publish(record, shares, 2, false, piece);
        }
    }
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
