// Finds the slope of lines of text. The page is cut into upright strips; sliding each by the right
// amount lines their rows up, which makes the sum of their edges sharpest. Vectors have 8 lanes.
//
// Build options: T.
#include "lib/sum.h"

// The sum of each row of each strip of `strip` samples, a multiple of LANES, as [strip][row].
__kernel void strip_sums(VIEW_ARG(image), int strip, int strips, __global float *sums)
{
    const View src = VIEW(image);
    const int samples = src.width * src.channels;
    FOR_EACH_ROW(y, src.height)
        FOR_EACH_PIXEL(n, strips) {
            VEC(f32) sum = SPLAT(f32, 0);
            for (int x = n * strip; x < min((n + 1) * strip, samples); x += LANES)
                sum += CONVERT(f32, LOAD(T, ROW(T, src, y), x, samples));
            sums[(long)n * src.height + y] = sum_of_lanes(sum);
        }
}

// For each slope, the sum over `rows` rows of the squared sum of the strips' edges, in as many parts
// as the launch is wide. `starts` says where in `edges` each strip's first row is at each slope.
__kernel void sharpness(__global const float *edges, __global const long *starts, int strips,
                        int rows, int slopes, __global float *parts)
{
    const int part = get_global_id(0), count = get_global_size(0), slope = get_global_id(1);
    if (slope >= slopes)
        return;
    starts += slope * strips;
    VEC(f32) total = SPLAT(f32, 0);
    for (int y = part * 4 * LANES; y < rows; y += count * 4 * LANES) {
        VEC(f32) sums[4] = {SPLAT(f32, 0), SPLAT(f32, 0), SPLAT(f32, 0), SPLAT(f32, 0)};
        for (int strip = 0; strip < strips; strip++)
            UNROLL for (int n = 0; n < 4; n++)
                sums[n] += LOAD_AT(f32, edges + starts[strip] + y + n * LANES);
        UNROLL for (int n = 0; n < 4; n++)
            total += sums[n] * sums[n];
    }
    parts[slope * count + part] = sum_of_lanes(total);
}
