// Each label's convex hull, from the ends of its rows. As in scikit-image, the hull goes round the
// middles of the pixels' edges, and holds the pixels whose centres lie in it or on it.
//
// An object has an entry of `ends` for each row of its box, first for its right side and then for
// its left. An end is greater the further out it lies, and 0 in a row without the object.
//
// Build options: T.

#include "regions/tally.h"

// The left end of a row that begins at x is MIRROR - x, and the right end of one that ends at x
// is x + 1.
#define MIRROR (1 << 29)

typedef struct {
    u32 start; // of its entries
    int top, height;
} Rows;

// The labels may be a strip that begins at row `top`.
__kernel void find_row_ends(__global u32 *ends, __global const Rows *objects, __global u32 *keys,
                            int hash_bits, VIEW_ARG(labels), int top)
{
    const View labels = VIEW(labels);
    FOR_EACH_STEP(x, labels.width, WORD) {
        FOR_EACH_PIECE(labels, x, y, label, bits) {
            const Rows rows = objects[slot_of(keys, hash_bits, label)];
            __global u32 *end = ends + rows.start + (top + y - rows.top);
            raise_to(end, x + WORD - clz(bits));
            raise_to(end + rows.height, MIRROR - x - lowest_bit(bits));
        }
    }
}

// Andrew's monotone chain: lists the rows that are corners of one side's hull, and counts them.
INLINE int find_corners(__global int *corners, __global const int *ends, int height)
{
    int count = 0;
    for (int y = 0; y < height; y++) {
        if (!ends[y])
            continue;
        for (; count >= 2; count--) {
            const int a = corners[count - 2], b = corners[count - 1];
            if ((long)(ends[b] - ends[a]) * (y - a) > (long)(ends[y] - ends[a]) * (b - a))
                break;
        }
        corners[count++] = y;
    }
    return count;
}

// Moves each end out to the hull, which lies half a pixel beyond the corners' centres: across, or
// else up or down.
INLINE void fill_to_hull(__global int *ends, __global const int *corners, int count)
{
    long from = ends[0];
    for (int n = 1; n < count; n++) {
        const int top = corners[n - 1], bottom = corners[n];
        const long to = ends[bottom], rise = to - from, rows = bottom - top;
        for (int y = top; y <= bottom; y++) {
            const long beyond = max(rows, max(y < bottom ? rise : 0, y > top ? -rise : 0));
            const long end = (2 * (from * rows + (y - top) * rise) + beyond) / (2 * rows);
            ends[y] = max(ends[y], (int)end);
        }
        from = to;
    }
}

// Gives two numbers for each slot: the hull's pixels, and the square of their longest extent.
__kernel void measure_hulls(__global u64 *results, __global int *all_ends, __global int *all_corners,
                            __global const Rows *objects, int slots)
{
    FOR_EACH_ROW(word, words_in(slots)) FOR_EACH_PIXEL(bit, min(WORD, slots - word * WORD)) {
        const size_t slot = (size_t)word * WORD + bit;
        const int height = objects[slot].height;
        if (!height)
            continue;
        __global int *ends = all_ends + objects[slot].start;
        __global int *corners = all_corners + objects[slot].start;
        for (int side = 0; side <= height; side += height)
            fill_to_hull(ends + side, corners, find_corners(corners, ends + side, height));
        u64 area = 0, longest = 0;
        for (int y = 0; y < height; y++)
            area += ends[y] + ends[height + y] - MIRROR;
        // Of two pixels that are furthest apart, one ends a row and the other begins one.
        const int rights = find_corners(corners, ends, height);
        const int lefts = find_corners(corners + height, ends + height, height);
        for (int right = 0; right < rights; right++) {
            for (int left = 0; left < lefts; left++) {
                const int a = corners[right], b = corners[height + left];
                const u64 across = abs(ends[a] + ends[height + b] - MIRROR - 1), down = abs(a - b);
                longest = max(longest, across * across + down * down + 2 * max(across, down) + 1);
            }
        }
        results[2 * slot] = area, results[2 * slot + 1] = longest;
    }
}
