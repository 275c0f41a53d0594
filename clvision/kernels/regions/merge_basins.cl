// Merges and paints the basins; see basins.h. In a round, every weak basin merges over its highest
// pass. That gives what taking the passes one by one from the highest would, as in Boruvka's
// algorithm, and halves the weak basins. Rounds look only at the shores, which shrink as they go.
//
// Build options: T, VOLUME, PER_LENGTH (1 over the length of a step, by its axes as the bits zyx).

#include "regions/climb.h"

// Follows each pixel's links to its basin, and settles those on the way.
__kernel void settle(__global u32 *links, __global Basin *basins, __global const u32 *inside,
                     VIEW_ARG(heights))
{
    const View heights = VIEW(heights);
    FOR_EACH_WORD(left, y, heights) {
        u32 previous = 0;
        FOR_EACH_BIT(x, left, WORD_OF(inside, heights, left, y)) {
            const u32 index = index_of(heights, x, y);
            u32 end = PEEK(links + index);
            while (end < SETTLED)
                end = PEEK(links + end);
            for (u32 at = index, next; (next = PEEK(links + at)) < SETTLED; at = next)
                POKE(links + at, end);
            if (end != previous)
                lower_to(&basins[end - SETTLED].first, index);
            previous = end;
        }
    }
}

// A shore is a pixel with another basin beside, below or behind it.
#define FOR_EACH_LATER_NEIGHBOUR(dx, dy, dz)                                                      \
    FOR_EACH_NEIGHBOUR(dx, dy, dz) if (9 * dz + 3 * dy + dx > 0)

INLINE u32 inside_from(__global const u32 *inside, View view, int left, int dx, int y)
{
    __global const u32 *word = &WORD_OF(inside, view, left, y);
    if (dx < 0)
        return word[0] << 1 | (left ? word[-1] >> 31 : 0);
    return dx ? word[0] >> 1 | (left + WORD < view.width ? word[1] << 31 : 0) : word[0];
}

// `links` has a word to spare after the last.
__kernel void find_shores(__global u32 *shores, __global const u32 *links,
                          __global const u32 *inside, VIEW_ARG(heights))
{
    const View heights = VIEW(heights);
    FOR_EACH_WORD(left, y, heights) {
        const u32 word = WORD_OF(inside, heights, left, y);
        __global const u32 *here = links + index_of(heights, left, y);
        u32 shore = 0;
        if (word) {
            FOR_EACH_LATER_NEIGHBOUR(dx, dy, dz) {
                const int row = row_beside(heights, y, dy, dz);
                if (row == OUTSIDE)
                    continue;
                __global const u32 *there = links + index_of(heights, left + dx, row);
                u32 differ = 0;
                UNROLL for (int n = 0; n < WORD; n += LANES)
                    differ |= LANE_BITS(LOAD_AT(u32, here + n) != LOAD_AT(u32, there + n)) << n;
                shore |= differ & word & inside_from(inside, heights, left, dx, row);
            }
        }
        WORD_OF(shores, heights, left, y) = shore;
    }
}

// With markers, `depth` is negative.
INLINE bool is_weak(u32 peak, u32 pass, f32 depth)
{
    return depth < 0 ? !peak : peak == pass || as_float(peak) - as_float(pass) <= depth;
}

// Offers `basin` the pass to `other`, and says whether it is weak there.
INLINE bool offer(__global Basin *basin, __global Basin *other, u32 pass, f32 depth, int choosing)
{
    if (!is_weak(basin->peak, pass, depth))
        return false;
    if (!choosing)
        raise_to(&basin->pass, pass);
    else if (basin->pass == pass)
        lower_to(&basin->choice, other->first);
    return true;
}

// Finds the highest passes, or with `choosing` where they lead. Merging never makes a basin weaker,
// so a pass between two that are not weak there is dropped for good.
__kernel void visit_shores(__global u32 *shores, __global Basin *basins, __global const u32 *roots,
                           __global const u32 *links, VIEW_ARG(heights), float depth, int choosing)
{
    const View heights = VIEW(heights);
    FOR_EACH_WORD(left, y, heights) {
        const u32 word = WORD_OF(shores, heights, left, y);
        u32 open = 0;
        FOR_EACH_BIT(x, left, word) {
            __global const u32 *link = links + index_of(heights, x, y);
            __global Basin *own = basins + roots[*link - SETTLED];
            FOR_EACH_LATER_NEIGHBOUR(dx, dy, dz) {
                const int row = row_beside(heights, y, dy, dz);
                const u32 there = as_uint(height_at(heights, x + dx, row));
                const u32 pass = min(ROW(u32, heights, y)[x], there);
                if (!pass)
                    continue;
                __global Basin *other =
                    basins + roots[link[index_of(heights, dx, row - y)] - SETTLED];
                if (other != own && offer(own, other, pass, depth, choosing) |
                                        offer(other, own, pass, depth, choosing))
                    open |= 1u << (x - left);
            }
        }
        if (open != word)
            WORD_OF(shores, heights, left, y) = open;
    }
}

// Basins are taken as the pixels of an image of WORD columns.
#define FOR_EACH_BASIN(basin, count)                                                              \
    FOR_EACH_ROW(y_, words_in(count)) FOR_EACH_PIXEL(x_, WORD)                                    \
        for (u32 basin = y_ * WORD + x_; basin < count; basin = NONE)

__kernel void merge_chosen(__global u32 *parents, __global u32 *last_round, __global Basin *basins,
                           __global const u32 *links, int count, int round)
{
    FOR_EACH_BASIN(basin, count) {
        if (basins[basin].choice != NONE) {
            unite(parents, basin, links[basins[basin].choice] - SETTLED, false);
            raise_to(last_round, round);
        }
        basins[basin].pass = 0, basins[basin].choice = NONE;
    }
}

__kernel void gather_merged(__global u32 *roots, __global u32 *parents, __global Basin *basins,
                            int count)
{
    FOR_EACH_BASIN(basin, count) {
        const u32 root = roots[basin] = find_root(parents, basin);
        if (root != basin) {
            raise_to(&basins[root].peak, basins[basin].peak);
            lower_to(&basins[root].first, basins[basin].first);
        }
    }
}

__kernel void paint_basins(VIEW_ARG(dst), __global const u32 *labels, __global const u32 *links,
                           __global const u32 *inside)
{
    const View dst = VIEW(dst);
    FOR_EACH_ROW(y, dst.height) {
        FOR_EACH_VECTOR(x, dst.width) {
            const u32 bits = WORD_OF(inside, dst, x, y) >> x % WORD & low_bits(LANES);
            VEC(u32) painted = SPLAT(u32, 0);
            if (bits) {
                __global const u32 *row = links + index_of(dst, 0, y);
                const VEC(u32) here = LOAD(u32, row, x, x + LANES);
                for (u32 left = bits; left;) {
                    const u32 link = row[x + lowest_bit(left)];
                    painted = here == link ? SPLAT(u32, labels[link - SETTLED]) : painted;
                    left &= ~LANE_BITS(here == link);
                }
                painted &= REINTERPRET(u32, lanes_of(bits));
            }
            STORE(u32, ROW(u32, dst, y), x, dst.width, painted);
        }
    }
}
