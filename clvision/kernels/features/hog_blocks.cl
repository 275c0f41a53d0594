// Normalised blocks of cells' histograms, and a linear model's score for windows of blocks.
// Each result adds its terms in one fixed order.

#include "lib/sum.h"

#define L2HYS 0
#define L1 2

// A block is `rows` runs of `run` values; `pitch` values lie between two rows of cells.
typedef struct {
    __global const float *first;
    int run, rows, pitch;
} Block;

INLINE float clipped(float value, float limit) { return value < limit ? value : limit; }

// The sum of the block's values, scaled and clipped, or of their squares.
INLINE float block_sum(Block block, float scale, float limit, bool squared)
{
    // Intel's compiler would add the terms of a plain loop in lanes, which is another order.
    float sum = 0;
    for (int row = 0; row < block.rows; row++)
        _Pragma("clang loop vectorize(disable)")
        for (int n = 0; n < block.run; n++) {
            const float value = clipped(block.first[(long)row * block.pitch + n] * scale, limit);
            sum += squared ? value * value : value;
        }
    return sum;
}

__kernel void hog_blocks(VIEW_ARG(result), int columns, __global const float *cells, int cell_pitch,
                         int step_across, int step_down, int run, int rows, int norm, float clip)
{
    const View dst = VIEW(result);
    const int length = run * rows;
    const float limit = norm == L2HYS ? clip : INFINITY;
    FOR_EACH_ROW(y, dst.height) FOR_EACH_PIXEL(x, columns) {
        const Block block = {
            cells + (long)y * step_down * cell_pitch + x * step_across, run, rows, cell_pitch,
        };
        const float scale = 1 / (sqrt(block_sum(block, 1, INFINITY, norm != L1)) + 0.1f * length);
        const float again = norm == L2HYS ? 1 / (sqrt(block_sum(block, scale, limit, true)) + 0.001f) : 1;
        __global float *out = ROW(float, dst, y) + x * length;
        for (int row = 0; row < rows; row++)
            for (int n = 0; n < run; n++)
                *out++ = clipped(block.first[(long)row * cell_pitch + n] * scale, limit) * again;
    }
}

// A window is `rows` runs of `run` values, and the bias follows the weights. The ROWS windows of a
// work-item share each load of weights, and their sums do not wait for each other.
__kernel void window_scores(VIEW_ARG(result), VIEW_ARG(descriptor), __global const float *model,
                            int step_across, int step_down, int run, int rows)
{
    const View dst = VIEW(result), blocks = VIEW(descriptor);
    if (FIRST_ROW >= dst.height)
        return;
    FOR_EACH_PIXEL(x, dst.width) {
        VEC(f32) sums[ROWS] = {0};
        float rests[ROWS] = {0};
        for (int row = 0; row < rows; row++) {
            __global const float *weights = model + (long)row * run, *values[ROWS];
            UNROLL for (int r = 0; r < ROWS; r++)
                values[r] = ROW(float, blocks, min(FIRST_ROW + r, dst.height - 1) * step_down + row) +
                            x * step_across;
            int n = 0;
            for (; n + LANES <= run; n += LANES)
                UNROLL for (int r = 0; r < ROWS; r++)
                    sums[r] += LOAD_AT(f32, values[r] + n) * LOAD_AT(f32, weights + n);
            for (; n < run; n++)
                UNROLL for (int r = 0; r < ROWS; r++)
                    rests[r] += values[r][n] * weights[n];
        }
        UNROLL for (int r = 0; r < ROWS; r++)
            if (FIRST_ROW + r < dst.height)
                ROW(float, dst, FIRST_ROW + r)[x] =
                    sum_of_lanes(sums[r]) + rests[r] + model[(long)run * rows];
    }
}
