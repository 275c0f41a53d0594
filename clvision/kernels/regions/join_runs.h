// Unites the runs that touch, then finds each run's root.
//
// Bit arithmetic gives one bit for each pair of runs that touch. A GPU unites all pairs at once
// with atomics. A CPU gives each core bands of rows, which need none, and then sews the bands
// together.

#include "regions/forest.h"
#include "regions/runs.h"
#include "regions/team.h"

#if ON_CPU
// If a crowd of new runs all touch a crowd with one parent, hangs all but the first there. Gives
// the pixels whose contacts are still to be made.
INLINE u32 join_crowd(__global u32 *parents, Word low, Word high, int diagonal)
{
    const u32 starts = starts_of(low.x), later = starts & starts - 1, second = low.y + 1;
    const int count = count_bits(later);
    if (count < CROWD)
        return ~0u;
    // A carry from a run's start comes out at its end only if nothing touches it.
    const u32 touched = diagonal ? high.x | high.x << 1 | high.x >> 1 : high.x;
    if (((u64)(low.x & ~touched) + starts & ~(u64)low.x) || !is_crowd_alike(parents, high) ||
        !entries_are(parents + second, count, second, 1))
        return ~0u;
    ENTRIES(parents + second) = ENTRIES(parents + second + count - 8) = (uint8)(parents[high.y]);
    return through_lowest(later) >> 1;
}
#endif

INLINE void join_word(__global u32 *parents, __global const Word *here, __global const Word *above,
                      int n, int diagonal)
{
    const Word low = here[n], high = above[n];
    const u32 low_left = low.x << 1 | (n ? here[n - 1].x >> 31 : 0);
    const u32 high_left = high.x << 1 | (n ? above[n - 1].x >> 31 : 0);
    u32 contacts = low.x & high.x & ~(low_left & high_left);
    // At a corner, one row's run starts just where the other's has ended.
    if (diagonal)
        contacts |= (low.x ^ low_left) & (high.x ^ high_left) & (low.x ^ high.x);
#if ON_CPU
    contacts &= join_crowd(parents, low, high, diagonal);
#endif
    for (; contacts; contacts &= contacts - 1) {
        const u32 through = through_lowest(contacts);
        const u32 lower = run_at(low, through), upper = run_at(high, through);
#if ON_CPU
        // Most runs are new, or already hang where their neighbour does: neither needs a search.
        const u32 own = parents[lower], theirs = parents[upper];
        if (own == lower || own == theirs) {
            parents[lower] = theirs;
            continue;
        }
#endif
        unite(parents, lower, upper, ON_CPU);
    }
}

// Joins `count` rows, `step` apart, each to the row above it. Items start `spacing` rows apart.
// A flat image has a `slice_height` of 0.
__kernel void join_runs(__global u32 *parents, __global const Word *words, int width, int height,
                        int slice_height, int diagonal, int top, int spacing, int count, int step)
{
    const int across = words_in(width);
    long y = top + (long)get_global_id(1) * spacing;
    for (; count > 0 && y < height; count--, y += step) {
        __global const Word *here = words + y * across;
        if (!slice_height || (int)y % slice_height)
            FOR_EACH_PIXEL(n, across)
                join_word(parents, here, here - across, n, diagonal);
    }
}

// Joins `count` rows to the slice before theirs, and again every `step` rows. Items start `spacing`
// rows apart. A neighbour may lie along `axes` axes at once.
__kernel void join_slices(__global u32 *parents, __global const Word *words, int width, int height,
                          int slice_height, int axes, int top, int spacing, int count, int step)
{
    const int across = words_in(width), reach = axes > 1;
    for (long first = top + (long)get_global_id(1) * spacing; first < height; first += step) {
        for (int y = first; y < min(first + count, (long)height); y++) {
            __global const Word *here = words + (long)y * across;
            const int within = y % slice_height;
            for (int dy = -min(reach, within); dy <= min(reach, slice_height - 1 - within); dy++) {
                __global const Word *before = here + (long)(dy - slice_height) * across;
                FOR_EACH_PIXEL(n, across)
                    join_word(parents, here, before, n, axes > 1 + (dy != 0));
            }
        }
    }
}

// Also counts the components that begin in each row.
__kernel void find_roots(__global u32 *roots, __global u32 *root_counts, __global u32 *parents,
                         __global const u32 *run_counts, int width)
{
    TEAM_SHARED(u32, sums);
    const int y = TEAM_NUMBER;
    const u32 first = y * row_capacity(width), end = first + run_counts[y];
    u32 count = 0, total = 0, root = ~0u, last_parent = ~0u;
    for (u32 run = first + MEMBER; run < end; run += TEAM) {
#if ON_CPU
        // Neighbours mostly hang from one parent.
        const u32 parent = PEEK(parents + run);
        if (parent != last_parent)
            root = find_root(parents, last_parent = parent);
#else
        root = find_root(parents, run);
#endif
        roots[run] = root;
        count += root == run;
    }
    team_offset(sums, count, &total);
    if (MEMBER == 0)
        root_counts[y] = total;
}
