// Finds the basins; see basins.h. If `marked`, every pixel of a marker is a peak.

#include "regions/basins.h"

INLINE VEC(f32) heights_at(View heights, int x, int row)
{
    const Border zeros = (Border)(BORDER_CONSTANT, 0, 0, 0, 0, 0, 0, 0);
    __global const f32 *samples = row == OUTSIDE ? 0 : ROW(f32, heights, row);
    return LOAD_BORDERED(f32, samples, x, heights.width, 1, zeros);
}

// With no background the heights are infinite, and must still be level.
INLINE VEC(f32) finite(VEC(f32) heights)
{
    return heights < FLT_MAX ? heights : SPLAT(f32, FLT_MAX);
}

// How far on, in pixels, the steepest way up leads, or 0 at a peak. On the level a pixel goes to an
// earlier one, so that a plateau makes few peaks.
INLINE VEC(s32) steepest_steps(View heights, int x, int y, VEC(f32) here)
{
    VEC(f32) steepest = SPLAT(f32, -FLT_MIN);
    VEC(s32) steps = SPLAT(s32, 0);
    const float per_length[8] = {PER_LENGTH};
    FOR_EACH_NEIGHBOUR(dx, dy, dz) {
        const VEC(f32) there = heights_at(heights, x + dx, row_beside(heights, y, dy, dz));
        const VEC(f32) slope =
            (finite(there) - finite(here)) * per_length[4 * dz * dz + 2 * dy * dy + dx * dx];
        if (dz == 0 && dy == 0 && dx == 1)
            steepest = steepest > 0.0f ? steepest : SPLAT(f32, 0);
        const int step = index_of(heights, dx, dy + dz * heights.height);
        steps = slope > steepest ? SPLAT(s32, step) : steps;
        steepest = slope > steepest ? slope : steepest;
    }
    return steps;
}

// Also packs the pixels that are inside, and the peaks, into words, and counts the basins.
__kernel void climb(__global u32 *links, __global u32 *inside, __global u32 *all_peaks,
                    __global u32 *count, VIEW_ARG(heights), VIEW_ARG(markers), int marked)
{
    const View heights = VIEW(heights), markers = VIEW(markers);
    const int width = heights.width;
    FOR_EACH_WORD(left, y, heights) {
        __global u32 *row = links + index_of(heights, 0, y);
        u32 word = 0, peaks = 0;
        for (int x = left; x < min(left + WORD, width); x += LANES) {
            const VEC(f32) here = LOAD(f32, ROW(f32, heights, y), x, width);
            const u32 bits = LANE_BITS(here > 0.0f);
            if (!bits)
                continue;
            VEC(s32) steps = steepest_steps(heights, x, y, here);
            if (marked)
                steps &= CONVERT(s32, LOAD(T, ROW(T, markers, y), x, width) <= (T)0);
            const VEC(s32) targets = index_of(heights, x, y) + LANE_NUMBERS + steps;
            STORE(u32, row, x, x + LANES, REINTERPRET(u32, targets));
            word |= bits << (x - left);
            peaks |= (bits & LANE_BITS(steps == 0)) << (x - left);
        }
        WORD_OF(inside, heights, left, y) = word;
        WORD_OF(all_peaks, heights, left, y) = peaks;
        u32 basin = peaks ? atomic_add(count, count_bits(peaks)) : 0;
        FOR_EACH_BIT(x, left, peaks)
            row[x] = SETTLED + basin++;
    }
}

// Describes each basin as its peak alone.
__kernel void start_basins(__global Basin *basins, __global u32 *parents, __global const u32 *links,
                           __global const u32 *peaks, VIEW_ARG(heights), VIEW_ARG(markers),
                           int marked)
{
    const View heights = VIEW(heights), markers = VIEW(markers);
    FOR_EACH_WORD(left, y, heights) {
        FOR_EACH_BIT(x, left, WORD_OF(peaks, heights, left, y)) {
            const u32 index = index_of(heights, x, y), basin = links[index] - SETTLED;
            const u32 peak =
                marked ? (u32)max(ROW(T, markers, y)[x], (T)0) : ROW(u32, heights, y)[x];
            const Basin started = {peak, index, 0, NONE};
            basins[basin] = started;
            parents[basin] = basin;
        }
    }
}
