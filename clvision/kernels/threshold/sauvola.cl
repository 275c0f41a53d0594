// Sauvola's threshold, from exact running sums of the window's samples and of their squares: first
// down the columns, then along the rows. The cost does not depend on the window.
//
// A CPU keeps one row of column sums for each band. A GPU writes them all out, so that many
// work-items can then share a row. Samples are counted from the border's constant, which makes a
// column outside the image sum to 0. SUM may wrap on the way, but holds each window's result.
//
// Build options: T, SUM.

#include "statistics/running_sums.h"

typedef struct {
    int top, right, bottom, left;
} Reach;

typedef struct {
    VEC(SUM) values, squares;
} Sums;

#define PARAMETERS                                                                                \
    VIEW_ARG(result), VIEW_ARG(image), VIEW_ARG(values), VIEW_ARG(squares), Border border,        \
        int top, int right, int bottom, int left, int band_height, float k, float per_deviation,  \
        int passed, int failed

INLINE SUM origin_of(Border border) { return border.s0 == BORDER_CONSTANT ? border.s4 : 0; }

INLINE Sums sums_of_row(__global const T *row, int x, int width, Border border)
{
    const VEC(SUM) values =
        row ? CONVERT(SUM, LOAD(T, row, x, width)) - origin_of(border) : SPLAT(SUM, 0);
    const Sums sums = {values, values * values};
    return sums;
}

// The column sums for row y.
INLINE Sums first_columns(View src, int x, int y, Reach reach, Border border)
{
    Sums sums = {SPLAT(SUM, 0), SPLAT(SUM, 0)};
    for (int at = y - reach.top; at <= y + reach.bottom; at++) {
        const Sums row = sums_of_row(BORDERED_ROW(T, src, at, border), x, src.width, border);
        sums.values += row.values, sums.squares += row.squares;
    }
    return sums;
}

INLINE Sums moved_down(Sums sums, __global const T *entering, __global const T *leaving, int x,
                       int width, Border border)
{
    const Sums in = sums_of_row(entering, x, width, border);
    const Sums out = sums_of_row(leaving, x, width, border);
    sums.values += in.values - out.values, sums.squares += in.squares - out.squares;
    return sums;
}

// The sum of the window at x.
INLINE SUM window_at(__global const SUM *columns, int x, int width, Reach reach, Border zero)
{
    SUM sum = 0;
    for (int at = x - reach.left; at <= x + reach.right; at++)
        sum += BORDERED_SAMPLE(SUM, columns, at, 0, width, 1, zero);
    return sum;
}

// The sums of the LANES windows from x on. `before` is that of the one before them, and moves on.
INLINE VEC(SUM) next_windows(SUM *before, __global const SUM *columns, int x, int width,
                             Reach reach, Border zero)
{
    const VEC(SUM) entering = LOAD_BORDERED(SUM, columns, x + reach.right, width, 1, zero);
    const VEC(SUM) leaving = LOAD_BORDERED(SUM, columns, x - reach.left - 1, width, 1, zero);
    const VEC(SUM) changes = running_sums(entering - leaving);
    const VEC(SUM) windows = changes + *before;
    *before += LAST_LANE(changes);
    return windows;
}

// Pixels first..end of row y, from that row's column sums.
INLINE void threshold_run(View dst, View src, int first, int end, int y, __global const SUM *values,
                          __global const SUM *squares, Reach reach, Border border, float k,
                          float per_deviation, u8 passed, u8 failed)
{
    const Border zero = (Border)(border.s0, 0, 0, 0, 0, 0, 0, 0);
    const SUM count = (SUM)(reach.left + 1 + reach.right) * (reach.top + 1 + reach.bottom);
    const SUM origin = origin_of(border);
    const float share = 1.0f / (float)count;
    SUM last_sum = window_at(values, first - 1, src.width, reach, zero);
    SUM last_squares = window_at(squares, first - 1, src.width, reach, zero);
    for (int x = first; x < end; x += LANES) {
        const VEC(SUM) sum = next_windows(&last_sum, values, x, src.width, reach, zero);
        const VEC(SUM) squared = next_windows(&last_squares, squares, x, src.width, reach, zero);
        // About an integer near the mean, the sums are small, and nothing cancels in f32.
        const VEC(s32) near =
            CONVERT(s32, CONVERT(f32, CONVERT(MASK(SUM), sum + count * origin)) * share + 0.5f);
        const VEC(SUM) centre = CONVERT(SUM, near) - origin, rest = sum - count * centre;
        const VEC(f32) off = CONVERT(f32, CONVERT(MASK(SUM), rest)) * share;
        const VEC(f32) spread =
            CONVERT(f32, CONVERT(MASK(SUM), squared - centre * (sum + rest))) * share;
        const VEC(f32) variance = spread - off * off;
        const VEC(f32) deviation = sqrt(variance > 0.0f ? variance : SPLAT(f32, 0));
        const VEC(f32) level =
            (CONVERT(f32, near) + off) * (1.0f + k * (deviation * per_deviation - 1.0f));
        const VEC(s32) above = CONVERT(f32, LOAD(T, ROW(T, src, y), x, src.width)) > level;
        const VEC(u8) mask = CONVERT(s8, above) ? SPLAT(u8, passed) : SPLAT(u8, failed);
        STORE(u8, ROW(u8, dst, y), x, src.width, mask);
    }
}

// On a CPU this is all there is to do.
__kernel void down_columns(PARAMETERS)
{
    const View dst = VIEW(result), src = VIEW(image), sums = VIEW(values), squared = VIEW(squares);
    const Reach reach = {top, right, bottom, left};
    const int band = get_global_id(1), first = band * band_height;
    Sums columns;
    for (int y = first; y < min(first + band_height, src.height); y++) {
        __global SUM *own_values = ROW(SUM, sums, ON_CPU ? band : y);
        __global SUM *own_squares = ROW(SUM, squared, ON_CPU ? band : y);
        __global const T *entering = BORDERED_ROW(T, src, y + bottom, border);
        __global const T *leaving = BORDERED_ROW(T, src, y - top - 1, border);
        FOR_EACH_VECTOR(x, src.width) {
            if (ON_CPU && y > first) {
                columns.values = LOAD(SUM, own_values, x, src.width);
                columns.squares = LOAD(SUM, own_squares, x, src.width);
            }
            if (LIKELY(y > first))
                columns = moved_down(columns, entering, leaving, x, src.width, border);
            else
                columns = first_columns(src, x, y, reach, border);
            STORE(SUM, own_values, x, src.width, columns.values);
            STORE(SUM, own_squares, x, src.width, columns.squares);
        }
        if (ON_CPU)
            threshold_run(dst, src, 0, src.width, y, own_values, own_squares, reach, border, k,
                          per_deviation, passed, failed);
    }
}

#if !ON_CPU
__kernel void along_rows(PARAMETERS, int length)
{
    const View dst = VIEW(result), src = VIEW(image);
    const Reach reach = {top, right, bottom, left};
    const int first = get_global_id(0) * length, y = get_global_id(1);
    if (y < src.height && first < src.width)
        threshold_run(dst, src, first, min(first + length, src.width), y, ROW(SUM, VIEW(values), y),
                      ROW(SUM, VIEW(squares), y), reach, border, k, per_deviation, passed, failed);
}
#endif
