// match.cl's exact scores on a CPU, in a time that hardly grows with the template.
//
// `correlate` finds Σ T·I by Fourier transforms of overlapping tiles, in doubles. For bytes, tiles
// of up to 1024² and a template of up to 768², they are less than 0.01 out (Percival's bound), so
// rounding gives the very integers that adding would. The template is real, and so the real
// and imaginary parts of each lane can be tiles of their own: no lanes are ever exchanged.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#include "features/match_score.h"

#define TILES 8

typedef struct {
    double4 re, im;
} Complex;

typedef struct {
    double re, im;
} Factor;

// exp(-2πi n / LONGEST) for each n below LONGEST / 2.
typedef __global const Factor *Roots;

INLINE Complex times(Complex a, double re, double im)
{
    return (Complex){a.re * re - a.im * im, a.re * im + a.im * re};
}

// The spectrum is left in bit-reversed order, in which `restore` takes it.
static void transform(Complex *line, long length, Roots roots)
{
    for (long apart = length / 2, step = LONGEST / length; apart; apart /= 2, step *= 2)
        for (long n = 0; n < apart; n++) {
            const Factor root = roots[n * step];
            for (Complex *low = line + n; low < line + length; low += 2 * apart) {
                const Complex a = low[0], b = low[apart];
                low[0] = (Complex){a.re + b.re, a.im + b.im};
                low[apart] = times((Complex){a.re - b.re, a.im - b.im}, root.re, root.im);
            }
        }
}

static void restore(Complex *line, long length, Roots roots)
{
    for (long apart = 1, step = LONGEST / 2; apart < length; apart *= 2, step /= 2)
        for (long n = 0; n < apart; n++) {
            const Factor root = roots[n * step];
            for (Complex *low = line + n; low < line + length; low += 2 * apart) {
                const Complex a = low[0], b = times(low[apart], root.re, -root.im);
                low[0] = (Complex){a.re + b.re, a.im + b.im};
                low[apart] = (Complex){a.re - b.re, a.im - b.im};
            }
        }
}

// Row y of each tile. Beyond the image it holds zeros.
INLINE void load_line(Complex *line, int length, View src, const int2 *corners, int y)
{
    u8 samples[LONGEST][TILES];
    for (int tile = 0; tile < TILES; tile++) {
        const int2 at = corners[tile] + (int2)(0, y);
        const int inside = at.y < src.height ? min(length, src.width - at.x) : 0;
        __global const u8 *row = ROW(u8, src, at.y) + at.x;
        for (long x = 0; x < inside; x++)
            samples[x][tile] = row[x];
        for (long x = inside; x < length; x++)
            samples[x][tile] = 0;
    }
    for (long x = 0; x < length; x++) {
        const VEC(s32) values = CONVERT(s32, FROM_LANES(u8, samples[x]));
        line[x].re = CONVERT_VECTOR(values.lo, double4);
        line[x].im = CONVERT_VECTOR(values.hi, double4);
    }
}

// Adding 1.5 × 2^52 leaves the nearest integer in the low bits.
INLINE s64 nearest(double value) { return as_long(value + 0x1.8p52) - as_long(0x1.8p52); }

INLINE void store_line(View totals, const Complex *line, int length, const int2 *corners, int y,
                       bool adds)
{
    for (int tile = 0; tile < TILES; tile++) {
        const int2 at = corners[tile] + (int2)(0, y);
        const int inside = at.y < totals.height ? min(length, totals.width - at.x) : 0;
        __global s64 *row = ROW(s64, totals, at.y) + at.x;
        for (long x = 0; x < inside; x++)
            row[x] = nearest(((const double *)(line + x))[tile]) + (adds ? row[x] : 0);
    }
}

// Tiles of `width` × `height` lie `step_x` and `step_y` apart. A work-item takes every so many
// groups of them, and has room for one in `groups`. `spectrum` is the template's, conjugated
// and scaled, column by column.
__kernel void correlate(VIEW_ARG(result), VIEW_ARG(image), __global Complex *groups, Roots roots,
                        __global const Factor *spectrum, int width, int height, int step_x,
                        int step_y, int adds)
{
    const View totals = VIEW(result), src = VIEW(image);
    // An odd pitch spreads a column over the cache.
    const long pitch = width + 1, across = (totals.width + step_x - 1) / step_x;
    __global Complex *group = groups + get_global_id(0) * pitch * height;
    Complex line[LONGEST];
    for (long first = get_global_id(0) * TILES; first / across * step_y < totals.height;
         first += get_global_size(0) * TILES) {
        int2 corners[TILES];
        for (int tile = 0; tile < TILES; tile++)
            corners[tile] = (int2)((first + tile) % across * step_x, (first + tile) / across * step_y);

        for (int y = 0; y < height; y++) {
            load_line(line, width, src, corners, y);
            transform(line, width, roots);
            for (long x = 0; x < width; x++)
                group[y * pitch + x] = line[x];
        }
        for (long x = 0; x < width; x++) {
            for (long y = 0; y < height; y++)
                line[y] = group[y * pitch + x];
            transform(line, height, roots);
            for (long y = 0; y < height; y++)
                line[y] = times(line[y], spectrum[x * height + y].re, spectrum[x * height + y].im);
            restore(line, height, roots);
            for (long y = 0; y < step_y; y++)
                group[y * pitch + x] = line[y];
        }
        for (int y = 0; y < step_y; y++) {
            for (long x = 0; x < width; x++)
                line[x] = group[y * pitch + x];
            restore(line, width, roots);
            store_line(totals, line, step_x, corners, y, adds);
        }
    }
}

// Adds `sign` times the sums of each `width` pixels of a row to those of the windows.
INLINE void count_row(__global s64 *sums, __global s64 *squares, int count, __global const u8 *row,
                      int width, int sign)
{
    s64 sum = 0, square = 0;
    for (long x = 0; x < width - 1; x++)
        sum += row[x], square += row[x] * row[x];
    for (long x = 0; x < count; x++) {
        const int entering = row[x + width - 1], leaving = row[x];
        sum += entering, square += entering * entering;
        sums[x] += sign * sum, squares[x] += sign * square;
        sum -= leaving, square -= leaving * leaving;
    }
}

// A work-item takes a band of `rows`, and has two rows of `scratch` for the windows' own sums.
__kernel void score_totals(VIEW_ARG(result), VIEW_ARG(products), VIEW_ARG(image), VIEW_ARG(scratch),
                           int rows, int width, int height, s64 template_sum, s64 template_squares)
{
    const View dst = VIEW(result), totals = VIEW(products), src = VIEW(image), spare = VIEW(scratch);
    const int band = get_global_id(0), top = band * rows, count = dst.width;
    __global s64 *sums = ROW(s64, spare, 2 * band), *squares = ROW(s64, spare, 2 * band + 1);
    for (int x = 0; x < count; x++)
        sums[x] = squares[x] = 0;
    for (int y = top + 1 - height; y < min(top + rows, dst.height); y++) {
        count_row(sums, squares, count, ROW(u8, src, y + height - 1), width, 1);
        if (y < top)
            continue;
        FOR_EACH_VECTOR(x, count)
            STORE(f32, ROW(f32, dst, y), x, count,
                  score(LOAD(s64, ROW(s64, totals, y), x, count), LOAD(s64, sums, x, count),
                        LOAD(s64, squares, x, count), (s64)width * height, template_sum,
                        template_squares));
        count_row(sums, squares, count, ROW(u8, src, y), width, -1);
    }
}
