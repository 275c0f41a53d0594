// Resizes in one pass. LANES rows of the result are made together, `tile` samples at a time: the
// sums down the columns that a tile needs, at most CAPACITY a row, stay in cache or local memory.
// In the sums along the rows, a vector's lanes are those LANES rows. They share their weights, so
// no ratio or number of channels needs a gather. TAPS is the number of taps each way, if it is
// known at build time, or else 0.
//
// Build options: T, CAPACITY, KEEP_FLAT, MAX_TAPS, TAPS.

#include "geometry/resample.h"
#include "lib/rounding.h"

#if ON_CPU

#include "lib/turn.h"

#define PER_WORD (4 / BYTES(T))

// The sums down LANES columns from x, as a vector for each column.
INLINE void sum_down(VEC(f32) *columns, __global const uchar *const *rows, long stride, long x,
                     const float *weights, int taps)
{
    Sum sums[LANES];
    VEC(f32) totals[LANES];
#define TAP(r, tap) CONVERT(f32, LOAD_AT(T, (__global const T *)(rows[r] + (tap) * stride) + x))
    UNROLL for (int r = 0; r < LANES; r++)
        sums[r] = start_sum(TAP(r, 0), weights[r]);
    for (long tap = 1; tap < taps; tap++)
        UNROLL for (int r = 0; r < LANES; r++)
            add_to(sums + r, TAP(r, tap), weights[tap * LANES + r]);
    UNROLL for (int r = 0; r < LANES; r++)
        totals[r] = total_of(sums[r]);
    turn_square(columns, totals);
}

// Under a long filter the rows of the result read mostly the same rows, which are then converted to
// floats only once: a strip of STRIP samples, and at most MAX_SHARED rows.
#define STRIP (8 * LANES)
#define MAX_SHARED 256

// As sum_down, for a strip. Row r of the result reads from row `starts[r]` of the `span` at `first`.
INLINE void sum_strip_down(VEC(f32) *columns, __global const uchar *first, long stride, int span,
                           const int *starts, const float *weights, int taps)
{
    VEC(f32) floats[MAX_SHARED][STRIP / LANES], totals[STRIP / LANES][LANES];
    for (long y = 0; y < span; y++, first += stride) {
        PREFETCH(first + 2 * STRIP * BYTES(T));
        UNROLL for (int n = 0; n < STRIP / LANES; n++)
            floats[y][n] = CONVERT(f32, LOAD_AT(T, (__global const T *)first + n * LANES));
    }
    _Pragma("unroll 1") for (long r = 0; r < LANES; r++) {
        Sum sums[STRIP / LANES];
        UNROLL for (int n = 0; n < STRIP / LANES; n++)
            sums[n] = start_sum(floats[starts[r]][n], weights[r]);
        for (long tap = 1; tap < taps; tap++)
            UNROLL for (int n = 0; n < STRIP / LANES; n++)
                add_to(sums + n, floats[starts[r] + tap][n], weights[tap * LANES + r]);
        UNROLL for (int n = 0; n < STRIP / LANES; n++)
            totals[n][r] = total_of(sums[n]);
    }
    _Pragma("unroll 1") for (long n = 0; n < STRIP / LANES; n++)
        turn_square(columns + n * LANES, totals[n]);
}

// LANES samples of the result, packed into BYTES(T) words for each row: there is less to turn then.
INLINE void sum_across(VEC(f32) *words, const VEC(f32) *columns, long channels,
                       __global const int *first_samples, __global const float *weights, long pitch,
                       int taps, float bias)
{
    Sum sums[LANES];
    long firsts[LANES];
    UNROLL for (int n = 0; n < LANES; n++) {
        firsts[n] = first_samples[n];
        sums[n] = start_sum(columns[firsts[n]], weights[n]);
    }
    for (int tap = 1; tap < taps; tap++) {
        columns += channels, weights += pitch;
        UNROLL for (int n = 0; n < LANES; n++)
            add_to(sums + n, columns[firsts[n]], weights[n]);
    }
    UNROLL for (int word = 0; word < LANES / PER_WORD; word++) {
#if IS_FLOAT(T)
        words[word] = total_of(sums[word]);
#else
        VEC(u32) bits = SPLAT(u32, 0);
        UNROLL for (int n = 0; n < PER_WORD; n++) {
            const VEC(s32) value = CONVERT(s32, BIASED(total_of(sums[word * PER_WORD + n]), bias));
            bits |= CONVERT(u32, IS_SIGNED(T) ? value & 0xFFFF : value) << (uint)(8 * BYTES(T) * n);
        }
        words[word] = REINTERPRET(f32, bits);
#endif
    }
}

RARELY_CALLED void store_part(__global uchar *const *rows, int x, const VEC(f32) *words, int count)
{
    for (int r = 0; r < LANES; r++)
        for (int byte = 0; byte < count * BYTES(T); byte++)
            rows[r][(long)x * BYTES(T) + byte] = ((const uchar *)(words + r))[byte];
}

// A row of the image must have at least LANES samples.
__kernel void resample(VIEW_ARG(result), VIEW_ARG(image), int tile, DOWN_PARAMETERS,
                       ACROSS_PARAMETERS)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int channels = dst.channels, samples = dst.width * channels;
    const int last_vector = src.width * channels - LANES, first_row = (int)get_group_id(1) * LANES;
    if (TAPS)
        taps = row_taps = TAPS;

    // Past the last row, the last is made again.
    __global const uchar *rows[LANES];
    __global uchar *result_rows[LANES];
    float down_weights[MAX_TAPS * LANES];
    int starts[LANES];
    for (int r = 0; r < LANES; r++) {
        const int y = min(first_row + r, dst.height - 1);
        rows[r] = ROW(uchar, src, first_rows[top + y] - source_top);
        starts[r] = first_rows[top + y] - first_rows[top + first_row];
        result_rows[r] = ROW(uchar, dst, y);
        for (int tap = 0; tap < row_taps; tap++)
            down_weights[tap * LANES + r] = row_weights[(long)(top + y) * row_taps + tap];
    }
    const int span = starts[LANES - 1] + row_taps;
    const bool shares = !IS_FLOAT(T) && !TAPS && span <= min(MAX_SHARED, LANES * row_taps / 2);

    VEC(f32) columns[CAPACITY], words[LANES] = {0}, by_row[LANES];
    for (int begin = 0; begin < samples; begin += tile) {
        const int end = min(begin + tile, samples), from = min(first_samples[begin], last_vector);
        const int last = first_samples[end - 1] + (taps - 1) * channels;
        int next = from;
        if (shares && last + 1 - from >= STRIP)
            for (; next <= last; next += STRIP) {
                const long x = min(next, last + 1 - STRIP);
                sum_strip_down(columns + (x - from), rows[0] + x * BYTES(T), src.stride_y, span,
                               starts, down_weights, row_taps);
            }
        for (; next <= last; next += LANES) {
            const int x = next < last_vector ? next : last_vector;
            sum_down(columns + (x - from), rows, src.stride_y, x, down_weights, row_taps);
        }
        for (long x = begin; x < end; x += LANES * PER_WORD) {
            for (long n = 0; n < PER_WORD && x + n * LANES < end; n++)
                sum_across(words + n * (LANES / PER_WORD), columns - from, channels,
                           first_samples + x + n * LANES, weights + x + n * LANES,
                           whole_vectors(samples), taps, bias);
            if (LIKELY(x + LANES * PER_WORD <= end)) {
                VEC(f32) turned[LANES];
                turn_square(turned, words);
                UNROLL for (int r = 0; r < LANES; r++)
                    STORE_AT(f32, (__global float *)(result_rows[r] + x * BYTES(T)), turned[r]);
            } else {
                turn_square(by_row, words);
                store_part(result_rows, x, by_row, end - x);
            }
        }
    }
}

#else

#define WARP 32
#define FLOATS_AT(at) WIDENED(REINTERPRET(T, *(__global const WORDS(T) *)(at)))
#define COLUMN_LANE(lane, at) columns[lane][at]
#define COLUMN(at) (VEC(f32))(EACH_LANE(COLUMN_LANE, at))

__kernel void resample(VIEW_ARG(result), VIEW_ARG(image), int tile, DOWN_PARAMETERS,
                       ACROSS_PARAMETERS)
{
    __local float columns[LANES][CAPACITY] __attribute__((aligned(32)));
    const View dst = VIEW(result), src = VIEW(image);
    const int channels = dst.channels, samples = dst.width * channels;
    const int item = get_local_id(0), first_row = (int)get_group_id(1) * LANES;
    const int begin = (int)get_group_id(0) * tile, end = min(begin + tile, samples);
    if (TAPS)
        taps = row_taps = TAPS;
    const int from = first_samples[begin] & -LANES;
    const int last = first_samples[end - 1] + (taps - 1) * channels;

    // Each warp takes one row. Rows are padded to whole vectors.
    const int y = top + min(first_row + item / WARP, dst.height - 1);
    __global const T *row = ROW(T, src, first_rows[y] - source_top);
    row_weights += (long)y * row_taps;
    for (int x = from + item % WARP * LANES; x <= last; x += WARP * LANES) {
        __global const uchar *at = (__global const uchar *)(row + x);
        Sum sum = start_sum(FLOATS_AT(at), row_weights[0]);
        for (int tap = 1; tap < row_taps; tap++) {
            at += src.stride_y;
            add_to(&sum, FLOATS_AT(at), row_weights[tap]);
        }
        *(__local VEC(f32) *)(columns[item / WARP] + x - from) = total_of(sum);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int pitch = whole_vectors(samples), height = dst.height - first_row;
    for (int x = begin + item; x < end; x += WARP * LANES) {
        int at = first_samples[x] - from;
        __global const float *weight = weights + x;
        Sum sum = start_sum(COLUMN(at), *weight);
        for (int tap = 1; tap < taps; tap++) {
            at += channels, weight += pitch;
            add_to(&sum, COLUMN(at), *weight);
        }
        T lanes[LANES];
        TO_LANES(T, lanes, NARROWED(BIASED(total_of(sum), bias)));
        __global uchar *to = (__global uchar *)(ROW(T, dst, first_row) + x);
        UNROLL for (int r = 0; r < LANES; r++, to += dst.stride_y)
            if (r < height)
                *(__global T *)to = lanes[r];
    }
}

#endif
