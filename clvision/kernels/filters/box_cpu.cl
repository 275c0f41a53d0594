// Sums of integers under a box, on a CPU, in a time that does not depend on its size.
//
// A line of column sums moves down a band of rows: one row is added and one taken away. The sum of
// a run of columns is the difference of two running totals along that line. Those may wrap round,
// as the unsigned type TOTAL does; the difference is still right. Each band has two rows of `scratch`.
//
// Build options: T, CHANNELS, OUT, DIVISION, FITS, SUM, TOTAL.

#include "filters/line.h"
#include "filters/scale.h"

typedef TOTAL Four __attribute__((ext_vector_type(4), aligned(1), may_alias));
typedef TOTAL Eight __attribute__((ext_vector_type(8), aligned(1), may_alias));

// Each channel's running total. Only one addition in a step waits for the step before.
INLINE void run_along(__global TOTAL *totals, __global const SUM *line, int samples)
{
#if CHANNELS == 1
    const Eight none = 0;
    Eight carried = 0;
    for (int x = 0; x < samples; x += 8) {
        // Shuffles within each half of a vector are the cheap ones.
        Eight sums = *(__global const Eight *)(line + x);
        sums += SHUFFLE(sums, none, 8, 0, 1, 2, 8, 4, 5, 6);
        sums += SHUFFLE(sums, none, 8, 8, 0, 1, 8, 8, 4, 5);
        const Eight halves = sums.s33337777, swapped = halves.s45670123;
        sums += SHUFFLE(swapped, none, 8, 8, 8, 8, 4, 5, 6, 7);
        *(__global Eight *)(totals + x) = sums + carried;
        carried += halves + swapped;
    }
#else
    Four carried = 0;
#pragma unroll 4
    for (int x = 0; x < samples; x += CHANNELS)
        *(__global Four *)(totals + x) = carried += *(__global const Four *)(line + x);
#endif
}

INLINE VEC(SUM) fetch(__global const T *row, int x, int width, Border border)
{
    return CONVERT(SUM, LOAD_BORDERED(T, row, x, width, CHANNELS, border));
}

__kernel void box(VIEW_ARG(result), VIEW_ARG(image), Border border, int width,
                  int height, Scale scale, VIEW_ARG(scratch), int band_rows)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int band = get_global_id(0), top = band * band_rows, samples = src.width * CHANNELS;
    const int left = width / 2, above = height / 2, full_end = samples / LANES * LANES;
    __global SUM *line = ROW(SUM, VIEW(scratch), 2 * band) + (left * CHANNELS + 7) / 8 * 8;
    __global SUM *padded = line - left * CHANNELS;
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
            for (; x < full_end; x += LANES)
                STORE_AT(SUM, line + x, LOAD_AT(SUM, line + x) + CONVERT(SUM, LOAD_AT(T, entering + x)) -
                                            CONVERT(SUM, LOAD_AT(T, leaving + x)));
        for (; x < samples; x += LANES)
            STORE_AT(SUM, line + x, LOAD_AT(SUM, line + x) + fetch(entering, x, src.width, border) -
                                        fetch(leaving, x, src.width, border));
        extend_line(line, src.width, CHANNELS, left, width - 1 - left, border, outside);

        run_along(totals, padded, samples + (width - 1) * CHANNELS);
        __global const TOTAL *start = totals - CHANNELS, *end = start + width * CHANNELS;
        __global OUT *out = ROW(OUT, dst, y);
        for (x = 0; x < samples; x += LANES) {
            const VEC(SUM) sum = CONVERT(SUM, LOAD_AT(TOTAL, end + x) - LOAD_AT(TOTAL, start + x));
            STORE(OUT, out, x, samples, scaled(sum, scale));
        }
    }
}
