// The mean of each FACTOR × FACTOR square, rounded to nearest, for a GPU. That is what resample.cl
// gives for these factors, whose means are either exact in floats or far from a half. A work-item
// makes LANES pixels, from whole aligned vectors.
//
// Build options: T (u8 or u16), CHANNELS, FACTOR.
#include "lib/words.h"

__kernel void shrink(VIEW_ARG(result), VIEW_ARG(image), int top, int source_top)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int x = (int)get_global_id(0) * LANES * CHANNELS, y = get_global_id(1);
    const int samples = dst.width * CHANNELS, last = (FACTOR * samples - 1) / LANES * LANES;
    if (x >= samples || y >= dst.height)
        return;
    uint sums[LANES * CHANNELS] = {0};
    UNROLL for (int r = 0; r < FACTOR; r++) {
        __global const T *row = ROW(T, src, (top + y) * FACTOR + r - source_top);
        UNROLL for (int vector = 0; vector < FACTOR * CHANNELS; vector++) {
            uint words[VECTOR_WORDS];
            load_words(words, row + min(FACTOR * x + vector * LANES, last));
            UNROLL for (int lane = 0; lane < LANES; lane++) {
                const int at = vector * LANES + lane;
                sums[at / (FACTOR * CHANNELS) * CHANNELS + at % CHANNELS] += get_sample(words, lane);
            }
        }
    }
    UNROLL for (int vector = 0; vector < CHANNELS; vector++) {
        T means[LANES];
        UNROLL for (int lane = 0; lane < LANES; lane++)
            means[lane] = (sums[vector * LANES + lane] + FACTOR * FACTOR / 2) / (FACTOR * FACTOR);
        if (x + vector * LANES < samples)
            STORE(T, ROW(T, dst, y), x + vector * LANES, samples, FROM_LANES(T, means));
    }
}
