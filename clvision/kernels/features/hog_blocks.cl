// Normalised blocks of cells' histograms, and a linear model's score for windows of blocks.
// Both are a work-item for each result, which adds its terms in one fixed order.

#include "features/sum.h"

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

// A window is `rows` runs of `run` values. The bias follows the weights.
__kernel void window_scores(VIEW_ARG(result), VIEW_ARG(descriptor), __global const float *model,
                            int step_across, int step_down, int run, int rows)
{
    const View dst = VIEW(result), blocks = VIEW(descriptor);
    FOR_EACH_ROW(y, dst.height) FOR_EACH_PIXEL(x, dst.width) {
        float score = model[(long)run * rows];
        for (int row = 0; row < rows; row++) {
            __global const float *values = ROW(float, blocks, y * step_down + row) + x * step_across;
            __global const float *weights = model + (long)row * run;
            VEC(f32) even = 0, odd = 0;
            int n = 0;
            for (; n + 2 * LANES <= run; n += 2 * LANES) {
                even += LOAD_AT(f32, values + n) * LOAD_AT(f32, weights + n);
                odd += LOAD_AT(f32, values + n + LANES) * LOAD_AT(f32, weights + n + LANES);
            }
            float sum = sum_of_lanes(even + odd);
            for (; n < run; n++)
                sum += values[n] * weights[n];
            score += sum;
        }
        ROW(float, dst, y)[x] = score;
    }
}
