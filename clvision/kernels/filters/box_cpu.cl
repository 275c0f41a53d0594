// Sums of whole numbers under a box, on a CPU, in a time that does not depend on its size.
//
// A line of column sums moves down a band of rows: one row is added and one taken away. The sum of
// a run of columns is the difference of two running totals along that line. Those may wrap round,
// as the unsigned type TOTAL does; the difference is still right. Each band has two rows of `scratch`.

#include "filters/line.h"
#include "filters/scale.h"

#define EARLIER(lane, by) ((lane) >= (by) ? (lane) - (by) : LANES)
#define SAME_CHANNEL_AT_END(lane, unused) (LANES - CHANNELS + (lane) % CHANNELS)
#define SHUFFLED(vector, index, extra) __builtin_shufflevector(vector, SPLAT(TOTAL, 0), EACH_LANE(index, extra))

// Each channel's running total over `values`, going on from the vector before.
INLINE VEC(TOTAL) run_on(VEC(TOTAL) before, VEC(TOTAL) values)
{
    values += SHUFFLED(values, EARLIER, CHANNELS);
    values += SHUFFLED(values, EARLIER, 2 * CHANNELS);
    values += SHUFFLED(values, EARLIER, 4 * CHANNELS);
    return values + SHUFFLED(before, SAME_CHANNEL_AT_END, 0);
}

INLINE VEC(SUM) fetch(__global const T *row, int x, int width, Border border)
{
    return CONVERT(SUM, LOAD_BORDERED(T, row, x, width, CHANNELS, border));
}

__kernel void box(VIEW_ARG(result), VIEW_ARG(image), Border border, int width, int height SCALE_PARAMETERS,
                  VIEW_ARG(scratch), int band_rows)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int band = get_global_id(0), top = band * band_rows, samples = src.width * CHANNELS;
    const int left = width / 2, above = height / 2, whole = samples / LANES * LANES;
    __global SUM *padded = ROW(SUM, VIEW(scratch), 2 * band), *line = padded + left * CHANNELS;
    __global TOTAL *totals = ROW(TOTAL, VIEW(scratch), 2 * band + 1) + LANES;
    SUM outside[4];
    for (int channel = 0; channel < CHANNELS; channel++)
        outside[channel] = (SUM)BORDER_VALUE(T, border, channel) * height;

    STORE_AT(TOTAL, totals - LANES, SPLAT(TOTAL, 0));
    for (int x = 0; x < samples; x += LANES)
        STORE_AT(SUM, line + x, SPLAT(SUM, 0));
    for (int y = top - above - 1; y < top - above - 1 + height; y++) {
        __global const T *row = BORDERED_ROW(T, src, y, border);
        for (int x = 0; x < samples; x += LANES)
            STORE_AT(SUM, line + x, LOAD_AT(SUM, line + x) + fetch(row, x, src.width, border));
    }

    for (int y = top; y < min(top + band_rows, dst.height); y++) {
        __global const T *leaving = BORDERED_ROW(T, src, y - above - 1, border);
        __global const T *entering = BORDERED_ROW(T, src, y - above - 1 + height, border);
        int x = 0;
        if (leaving && entering)
            for (; x < whole; x += LANES)
                STORE_AT(SUM, line + x, LOAD_AT(SUM, line + x) + CONVERT(SUM, LOAD_AT(T, entering + x)) -
                                            CONVERT(SUM, LOAD_AT(T, leaving + x)));
        for (; x < samples; x += LANES)
            STORE_AT(SUM, line + x, LOAD_AT(SUM, line + x) + fetch(entering, x, src.width, border) -
                                        fetch(leaving, x, src.width, border));
        extend_line(line, src.width, CHANNELS, left, width - 1 - left, border, outside);

        VEC(TOTAL) running = SPLAT(TOTAL, 0);
        for (x = 0; x < samples + (width - 1) * CHANNELS; x += LANES) {
            running = run_on(running, CONVERT(TOTAL, LOAD_AT(SUM, padded + x)));
            STORE_AT(TOTAL, totals + x, running);
        }
        __global const TOTAL *start = totals - CHANNELS, *end = start + width * CHANNELS;
        __global OUT *out = ROW(OUT, dst, y);
        for (x = 0; x < samples; x += LANES) {
            const VEC(SUM) sum = CONVERT(SUM, LOAD_AT(TOTAL, end + x) - LOAD_AT(TOTAL, start + x));
            STORE(OUT, out, x, samples, scaled(sum SCALE_ARGUMENTS));
        }
    }
}
