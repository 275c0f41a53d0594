// Normalised blocks of cells' histograms, and a linear model's score for windows of blocks.
// Each result adds its terms in one fixed order.

#include "lib/sum.h"

#define L2HYS 0
#define L1 2

// A block is `rows` runs of `run` values; `cell_pitch` values lie between two rows of cells.
__kernel void hog_blocks(VIEW_ARG(result), int columns, __global const float *cells, int cell_pitch,
                         int step_across, int step_down, int run, int rows, int norm, float clip)
{
    const View dst = VIEW(result);
    const int length = run * rows;
    FOR_EACH_ROW(y, dst.height) FOR_EACH_PIXEL(x, columns) {
        __global const float *first = cells + (long)y * step_down * cell_pitch + x * step_across;
        __global float *out = ROW(float, dst, y) + x * length;
#define FOR_EACH_VALUE(statement)                                                                 \
    for (int row = 0, at = 0; row < rows; row++)                                                  \
        for (int n = 0; n < run; n++, at++) {                                                     \
            const float value = first[(long)row * cell_pitch + n];                                \
            statement;                                                                            \
        }
#define CLIPPED (value * scale < limit ? value * scale : limit)
        float sum = 0, again = 1;
        FOR_EACH_VALUE(sum += norm == L1 ? value : value * value)
        const float scale = 1 / (sqrt(sum) + 0.1f * length), limit = norm == L2HYS ? clip : INFINITY;
        if (norm == L2HYS) {
            sum = 0;
            FOR_EACH_VALUE(sum += CLIPPED * CLIPPED)
            again = 1 / (sqrt(sum) + 0.001f);
        }
        FOR_EACH_VALUE(out[at] = CLIPPED * again)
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
