// Resizes in two passes through an image of floats, for when it shrinks so much that the taps of a
// few pixels do not fit in local memory. Long sums are added in groups, which keeps their rounding
// errors far below one 16-bit step.
//
// Build options: T, KEEP_FLAT.

#include "geometry/resample.h"
#include "lib/rounding.h"

#define GROUP 64

// `value` and `weight` are expressions of `tap`.
#define LONG_SUM(sum, taps, value, weight)                                                        \
    int tap = 0;                                                                                  \
    Sum sum = start_sum(value, weight);                                                           \
    VEC(f32) earlier = SPLAT(f32, 0);                                                             \
    for (tap = 1; tap < (taps); tap++) {                                                          \
        if (tap % GROUP == 0)                                                                     \
            earlier += sum.total, sum.total = SPLAT(f32, 0);                                      \
        add_to(&sum, value, weight);                                                              \
    }                                                                                             \
    sum.total += earlier

__kernel void resample_down(VIEW_ARG(result), VIEW_ARG(image), DOWN_PARAMETERS)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int samples = src.width * src.channels;
    FOR_EACH_ROW(y, dst.height) {
        const int first = first_rows[top + y] - source_top;
        __global const float *weights = row_weights + (long)(top + y) * row_taps;
        FOR_EACH_VECTOR(x, samples) {
            LONG_SUM(sum, row_taps, CONVERT(f32, LOAD(T, ROW(T, src, first + tap), x, samples)),
                     weights[tap]);
            STORE(f32, ROW(f32, dst, y), x, samples, total_of(sum));
        }
    }
}

// There are few samples left to make, so each has a vector to itself.
__kernel void resample_across(VIEW_ARG(result), VIEW_ARG(image), ACROSS_PARAMETERS)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int samples = dst.width * dst.channels;
    const long pitch = whole_vectors(samples);
    FOR_EACH_ROW(y, dst.height)
        FOR_EACH_PIXEL(x, samples) {
            __global const float *first = ROW(f32, src, y) + first_samples[x];
            LONG_SUM(sum, taps, SPLAT(f32, first[tap * dst.channels]), weights[tap * pitch + x]);
            ROW(T, dst, y)[x] = NARROWED(BIASED(total_of(sum), bias)).s0;
        }
}
