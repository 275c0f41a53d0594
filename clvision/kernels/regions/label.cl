// Numbers the components in the order of their roots, which is raster order, and paints them.
//
// Build options: T, TEAM.

#include "regions/find_runs.h"
#include "regions/join_runs.h"
#include "regions/list_ends.h"

// Turns each row's count into the count of the rows above it. One team does it all.
__kernel void sum_rows(__global u32 *counts, int height)
{
    TEAM_SHARED(u32, sums);
    const int share = (height + TEAM - 1) / TEAM;
    const int top = MEMBER * share, bottom = min(top + share, height);
    u32 count = 0, total = 0;
    for (int y = top; y < bottom; y++)
        count += counts[y];
    u32 before = team_offset(sums, count, &total);
    for (int y = top; y < bottom; y++) {
        count = counts[y];
        counts[y] = before;
        before += count;
    }
}

__kernel void number_roots(__global u32 *labels, __global const u32 *roots,
                           __global const u32 *run_counts, __global const u32 *before, int width)
{
    TEAM_SHARED(u32, sums);
    const int y = TEAM_NUMBER;
    if (ON_CPU && y + 1 < get_num_groups(0) && before[y + 1] == before[y])
        return;
    const u32 first = y * row_capacity(width), count = run_counts[y];
    const u32 share = (count + TEAM - 1) / TEAM;
    const u32 begin = first + MEMBER * share, end = min(begin + share, first + count);
    u32 mine = 0, total = before[y];
    if (TEAM > 1)
        for (u32 run = begin; run < end; run++)
            mine += roots[run] == run;
    u32 label = team_offset(sums, mine, &total);
    // Only a root's entry is read later; writing all of them saves a branch.
    for (u32 run = begin; run < end; run++)
        labels[run] = label += roots[run] == run;
}

// Gives a strip's components the labels that they have in the whole image.
__kernel void rename_roots(__global u32 *labels, __global const u32 *roots,
                           __global const u32 *run_counts, __global const u32 *names, int width)
{
    const u32 first = TEAM_NUMBER * row_capacity(width), end = first + run_counts[TEAM_NUMBER];
    for (u32 run = first + MEMBER; run < end; run += TEAM)
        if (roots[run] == run)
            labels[run] = names[labels[run]];
}

__kernel void paint_labels(VIEW_ARG(dst), __global const Word *words, __global const u32 *roots,
                           __global const u32 *labels)
{
    const View dst = VIEW(dst);
    FOR_EACH_ROW(y, dst.height) {
        FOR_EACH_VECTOR(x, dst.width) {
            const Word word = words[word_index(x, y, dst.width)];
            const int skip = (uint)x % WORD;
            const u32 bits = word.x >> skip & low_bits(LANES);
            VEC(u32) painted = SPLAT(u32, 0);
            if (bits) {
                u32 run = run_at(word, through_lowest(bits << skip)), starts = starts_of(bits);
                painted = SPLAT(u32, labels[roots[run]]);
#if ON_CPU
                if (is_crowd_alike(roots, word))
                    starts = 0;
#endif
                while (starts &= starts - 1) {
                    const VEC(u32) label = SPLAT(u32, labels[roots[++run]]);
                    painted = LANE_NUMBERS < lowest_bit(starts) ? painted : label;
                }
                painted &= REINTERPRET(u32, lanes_of(bits));
            }
            STORE(u32, ROW(u32, dst, y), x, dst.width, painted);
        }
    }
}
