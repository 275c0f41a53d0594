// Where each channel's least and greatest value lie: they are counted in every piece (a row), and
// then only the few pieces that hold the first of them are searched.

#include "statistics/keys.h"
#include "statistics/pieces.h"

// `wanted` has two keys for each channel.
__kernel void count_equal(__global s64 *found, VIEW_ARG(image), int rows, __global const s64 *wanted)
{
    __local s64 shares[2 * SHARES_PITCH];
    const View src = VIEW(image);
    const Piece piece = own_piece(src, rows);
    KEY keys[2][LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++)
        UNROLL for (int end = 0; end < 2; end++)
            keys[end][lane] = (KEY)wanted[2 * channel_of(lane, src.channels) + end];
    const VEC(KEY) least = FROM_LANES(KEY, keys[0]), greatest = FROM_LANES(KEY, keys[1]);
    VEC(s16) at_least = (s16)0, at_greatest = (s16)0;
    FOR_EACH_OWN_VECTOR(x, y, piece) {
        const VEC(T) samples = LOAD(T, ROW(T, src, y), x, piece.end);
        VEC(MASK(T)) inside = SPLAT(MASK(T), -1);
        if (!LIKELY(x + LANES <= piece.end))
            inside = LANES_INSIDE(T, piece.end - x);
        at_least -= CONVERT(s16, inside & (KEYS_OF(samples) == least));
        at_greatest -= CONVERT(s16, inside & (KEYS_OF(samples) == greatest));
    }
    for (int c = 0; c < src.channels; c++) {
        SHARE(shares, 0, ADDED, 0, s16, at_least, c, src.channels)
        SHARE(shares, 1, ADDED, 0, s16, at_greatest, c, src.channels)
        publish(found + ((long)piece.number * src.channels + c) * 2, shares, 2, false);
    }
}

typedef struct {
    s64 left, y, channel, key;
    s64 first, count; // its part of the list
} Search;

#define STRIDE 16

// A work-item lists the x of the first `count` matches from `left` on, which are known to exist.
__kernel void list_equal(__global int *list, VIEW_ARG(image), __global const Search *searches, int total)
{
    if (get_global_id(0) >= total)
        return;
    const View src = VIEW(image);
    const Search search = searches[get_global_id(0)];
    __global const T *row = ROW(T, src, search.y) + search.channel;
    for (int left = search.left, listed = 0; listed < search.count && left < src.width; left += STRIDE) {
        // Several loads at once, so that a GPU does not wait for each.
        uint matches = 0;
        UNROLL for (int n = 0; n < STRIDE; n++) {
            const T sample = row[min(left + n, src.width - 1) * src.channels];
            matches |= (uint)(KEY_OF(sample) == (KEY)search.key) << n;
        }
        for (int x = left; matches && listed < search.count; x++, matches >>= 1)
            if (matches & 1)
                list[search.first + listed++] = x;
    }
}
