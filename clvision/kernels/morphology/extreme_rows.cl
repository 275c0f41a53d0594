// The extreme of a run of `length` pixels along a row, which starts `before` each pixel, for a CPU,
// in a time that does not depend on the length.
//
// Van Herk's method: cut a line into blocks as long as the run. A run is then the end of one block
// and the start of the next, and running extremes backwards and forwards give both.
//
// Build options: T, LARGEST.

#include "morphology/extreme.h"

// line[x] becomes the extreme of the four entries from x, `step` apart; the last is at `last`.
INLINE void lengthen(__global T *line, int count, int step, int last)
{
    const int second = min(step, last), third = min(2 * step, last);
    for (int x = 0; x < count; x += LANES) {
        const VEC(T) near = EXTREME(LOAD_AT(T, line + x), LOAD_AT(T, line + x + second));
        const VEC(T) far = EXTREME(LOAD_AT(T, line + x + third), LOAD_AT(T, line + x + last));
        STORE_AT(T, line + x, EXTREME(near, far));
    }
}

// line[x] becomes the extreme of `blocks` entries from x, `step` apart. `step` is whole vectors.
INLINE void van_herk(__global T *line, __global T *spare, int count, int step, int blocks)
{
    for (int phase = 0; phase < step; phase += LANES)
        for (int start = phase; start < count; start += blocks * step) {
            VEC(T) ending = NEUTRAL, starting = NEUTRAL;
            for (int x = start + (blocks - 1) * step; x >= start; x -= step) {
                ending = EXTREME(ending, LOAD_AT(T, line + x));
                STORE_AT(T, spare + x, ending);
            }
            for (int x = start; x < min(count, start + blocks * step); x += step) {
                starting = EXTREME(starting, LOAD_AT(T, line + x + (blocks - 1) * step));
                STORE_AT(T, line + x, EXTREME(starting, LOAD_AT(T, spare + x)));
            }
        }
}

// Neighbours along a row share a vector, so runs are first lengthened to a vector's worth of pixels
// by overlapping loads; from there van Herk's method works on whole vectors. A work-item takes a
// band of rows, and has two rows of `scratch`.
__kernel void runs_across(VIEW_ARG(result), VIEW_ARG(image), Border border, VIEW_ARG(scratch),
                          int before, int length)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int band = get_global_id(0), bands = get_global_size(0);
    const int channels = src.channels, samples = src.width * channels;
    const int first = before * channels, padded = samples + (length - 1) * channels;
    __global T *line = ROW(T, VIEW(scratch), 2 * band), *spare = ROW(T, VIEW(scratch), 2 * band + 1);

    for (int y = (long)band * dst.height / bands; y < (long)(band + 1) * dst.height / bands; y++) {
        __global const T *row = ROW(T, src, y);
        for (int x = 0; x < padded; x += LANES)
            STORE_AT(T, line + x, LOAD_BORDERED(T, row, x - first, src.width, channels, border));

        int run = 1;
        while (run < 2 * LANES && 2 * run < length) {
            const int longer = min(min(4 * run, length), 2 * LANES);
            lengthen(line, padded - (longer - 1) * channels, run * channels,
                     (longer - run) * channels);
            run = longer;
        }
        if (2 * run < length) {
            const int blocks = length / run;
            van_herk(line, spare, padded - (blocks * run - 1) * channels, run * channels, blocks);
            run *= blocks;
        }
        const int rest = (length - run) * channels;
        for (int x = 0; x < samples; x += LANES)
            STORE(T, ROW(T, dst, y), x, samples,
                  EXTREME(LOAD_AT(T, line + x), LOAD_AT(T, line + x + rest)));
    }
}
