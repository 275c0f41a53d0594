// Gives each component a score, and paints those that score enough. A score is kept at the root.
//
// Build options: T, TEAM.

#include "regions/find_runs.h"
#include "regions/join_runs.h"
#include "regions/list_ends.h"

#define FOR_EACH_WORD(x, y, width, height) FOR_EACH_ROW(y, height) FOR_EACH_STEP(x, width, WORD)

__kernel void clear_scores(__global u32 *scores, __global const Word *words, int width, int height)
{
    FOR_EACH_ROW(y, height) {
        __global const Word *row = words + word_index(0, y, width);
        const u32 end = run_at(row[words_in(width) - 1], ~0u) + 1;
        for (u32 run = row[0].y + get_global_id(0); run < end; run += get_global_size(0))
            scores[run] = 0;
    }
}

// Counting stops at `enough`, which spares a large component most of its atomics.
__kernel void score_areas(__global u32 *scores, __global const Word *words,
                          __global const u32 *roots, int width, int height, int enough)
{
    FOR_EACH_WORD(x, y, width, height) {
        const Word word = words[word_index(x, y, width)];
        for (u32 bits = word.x, run = word.y; bits; run++) {
            const u32 area = count_bits(take_stretch(&bits));
            if (PEEK(scores + roots[run]) < enough)
                atomic_add(scores + roots[run], area);
        }
    }
}

INLINE void mark(__global u32 *scores, __global const u32 *roots, Word word, u32 marked)
{
    for (u32 starts = starts_of(marked & word.x); starts; starts &= starts - 1) {
        __global u32 *score = scores + roots[run_at(word, through_lowest(starts))];
        if (!PEEK(score))
            POKE(score, 1);
    }
}

// 1 for touching the edge of an image of `all_rows`, of which this may be a strip from `top`. A
// flat image has a `slice_height` of 0.
__kernel void score_edges(__global u32 *scores, __global const Word *words,
                          __global const u32 *roots, int width, int height, int top, int all_rows,
                          int slice_height)
{
    const int rows = slice_height ? slice_height : all_rows;
    FOR_EACH_WORD(x, y, width, height) {
        const u32 sides = (x == 0) | (width - x <= WORD ? 1u << (width - x - 1) : 0);
        const int row = top + y, within = slice_height ? row % slice_height : row;
        const bool is_end = row < slice_height || row >= all_rows - slice_height;
        const u32 edge = is_end || within == 0 || within == rows - 1 ? ~0u : sides;
        if (edge)
            mark(scores, roots, words[word_index(x, y, width)], edge);
    }
}

// 1 for holding a pixel where `seeds` is at least `level`.
__kernel void score_seeds(__global u32 *scores, __global const Word *words,
                          __global const u32 *roots, int width, int height, VIEW_ARG(seeds),
                          int level)
{
    const View seeds = VIEW(seeds);
    FOR_EACH_WORD(x, y, width, height) {
        const Word word = words[word_index(x, y, width)];
        if (word.x) {
            WORD_WHERE(u8, ROW(u8, seeds, y), x, width, >= (u8)level, seeded);
            mark(scores, roots, word, seeded);
        }
    }
}

__kernel void set_scores(__global u32 *scores, __global const u32 *roots, int count, int score)
{
    FOR_EACH_ROW(y, 1) FOR_EACH_PIXEL(n, count)
        scores[roots[n]] = score;
}

__kernel void paint_kept(VIEW_ARG(dst), __global const Word *words, __global const u32 *roots,
                         __global const u32 *scores, int enough, int invert)
{
    const View dst = VIEW(dst);
    FOR_EACH_WORD(x, y, dst.width, dst.height) {
        const Word word = words[word_index(x, y, dst.width)];
        u32 kept = 0;
        for (u32 bits = word.x, run = word.y; bits; run++)
            kept |= take_stretch(&bits) & -(u32)(scores[roots[run]] >= enough);
        store_mask(ROW(u8, dst, y), x, dst.width, invert ? ~kept : kept);
    }
}
