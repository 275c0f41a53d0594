// Marks the local maxima of the Harris response, and writes the response there and nowhere else.
//
// A work-group takes a tile through gradients, window sums and suppression in local memory, so the
// image is read once and no plane of floats ever crosses the bus. A work-item walks down RUN rows of
// a column with its window in registers: a column of vectors on a CPU, where the group is one item
// that takes the columns in turn, and of single pixels on a GPU. Both add in the same order.
//
// GRADIENT and BLOCK are the windows' sizes. WIDE and HIGH are the size of the tile's gradients.
//
// Build options: T, BLOCK, GRADIENT, HIGH, RUN, WIDE.

#include "lib/any.h"
#include "lib/compact.h"

#if ON_CPU
typedef VEC(f32) Column;
#define STEP LANES
#define AT(tile, x, y) (*(__local f32_unaligned *)(tile + (y) * PITCH + (x)))
#define ANY_ABOVE(column, value) ANY((column) > (value))
#else
typedef float Column;
#define STEP 1
#define AT(tile, x, y) tile[(y) * PITCH + (x)]
#define ANY_ABOVE(column, value) ((column) > (value))
#endif

// Unrolled, a GPU need not move its window along.
#if ON_CPU || BLOCK > 5
#define ROW_LOOP
#else
#define ROW_LOOP UNROLL
#endif

#define MARGIN (GRADIENT / 2 + BLOCK / 2 + 1)
#define SOURCE_WIDE (WIDE + GRADIENT - 1)
#define SOURCE_HIGH (HIGH + GRADIENT - 1)
#define RESPONSE_WIDE (WIDE - BLOCK + 1)
#define RESPONSE_HIGH (HIGH - BLOCK + 1)
#define PITCH (ON_CPU ? WIDE + LANES : SOURCE_WIDE)
#define FOR_EACH_COLUMN(x, width) for (int x = get_local_id(0) * STEP; x < (width); x += ACROSS * STEP)
#define ACROSS (ON_CPU ? 1 : WIDE)

// Sobel's two factors, from GRADIENT taps.
INLINE Column smoothed(const Column *t)
{
#if GRADIENT == 3
    return (t[0] + t[2]) + (t[1] + t[1]);
#elif GRADIENT == 5
    return (t[0] + t[4]) + 4.0f * (t[1] + t[3]) + 6.0f * t[2];
#else
    return (t[0] + t[6]) + 6.0f * (t[1] + t[5]) + 15.0f * (t[2] + t[4]) + 20.0f * t[3];
#endif
}

INLINE Column slope(const Column *t)
{
#if GRADIENT == 3
    return t[2] - t[0];
#elif GRADIENT == 5
    return (t[4] - t[0]) + 2.0f * (t[3] - t[1]);
#else
    return (t[6] - t[0]) + 4.0f * (t[5] - t[1]) + 5.0f * (t[4] - t[2]);
#endif
}

INLINE void push(Column *window, int length, Column newest)
{
    UNROLL for (int n = 1; n < length; n++)
        window[n - 1] = window[n];
    window[length - 1] = newest;
}

INLINE Column block_sum(const Column *terms)
{
    Column sum = terms[0];
    UNROLL for (int n = 1; n < BLOCK; n++)
        sum += terms[n];
    return sum;
}

INLINE void load_tile(__local float *tile, View src, int left, int top)
{
#if ON_CPU
    for (int y = 0; y < SOURCE_HIGH; y++) {
        __global const T *row = ROW(T, src, min(top + y, src.height - 1));
        for (int x = 0; x < PITCH; x += LANES)
            AT(tile, x, y) = left + x < src.width ? CONVERT(f32, LOAD(T, row, left + x, src.width))
                                                  : SPLAT(f32, 0);
    }
#else
    const int item = get_local_id(1) * WIDE + get_local_id(0);
    UNROLL for (int first = 0; first < SOURCE_HIGH * PITCH; first += WIDE * HIGH / RUN) {
        const int n = min(first + item, SOURCE_HIGH * PITCH - 1);
        const int x = min(left + n % PITCH, src.width - 1), y = min(top + n / PITCH, src.height - 1);
        const float value = ROW(T, src, y)[x];
        if (n == first + item)
            tile[n] = value;
    }
#endif
}

INLINE void gradients(__local float *gx, __local float *gy, __local float *source, int x, int top)
{
    Column slopes[GRADIENT] = {0}, means[GRADIENT] = {0}, taps[GRADIENT];
    ROW_LOOP for (int n = 1 - GRADIENT; n < RUN; n++) {
        UNROLL for (int tap = 0; tap < GRADIENT; tap++)
            taps[tap] = AT(source, x + tap, top + n + GRADIENT - 1);
        push(slopes, GRADIENT, slope(taps));
        push(means, GRADIENT, smoothed(taps));
        if (n >= 0) {
            AT(gx, x, top + n) = smoothed(slopes);
            AT(gy, x, top + n) = slope(means);
        }
    }
}

INLINE void responses(__local float *response, __local float *gx, __local float *gy, int x, int top,
                      float k, float scale)
{
    Column xx[BLOCK] = {0}, yy[BLOCK] = {0}, xy[BLOCK] = {0};
    ROW_LOOP for (int n = 1 - BLOCK; n < RUN; n++) {
        if (top + n >= RESPONSE_HIGH)
            break;
        Column row_xx[BLOCK], row_yy[BLOCK], row_xy[BLOCK];
        UNROLL for (int tap = 0; tap < BLOCK; tap++) {
            const int y = top + n + BLOCK - 1;
            const Column across = AT(gx, x + tap, y), down = AT(gy, x + tap, y);
            row_xx[tap] = across * across, row_yy[tap] = down * down, row_xy[tap] = across * down;
        }
        push(xx, BLOCK, block_sum(row_xx));
        push(yy, BLOCK, block_sum(row_yy));
        push(xy, BLOCK, block_sum(row_xy));
        if (n >= 0) {
            const Column a = block_sum(xx), b = block_sum(yy), c = block_sum(xy);
            AT(response, x, top + n) = (a * b - c * c - k * ((a + b) * (a + b))) * scale;
        }
    }
}

// Written so that a neighbour that is NaN does not compete.
INLINE bool is_peak(__local const float *at, float threshold)
{
    const float value = *at;
    return value > threshold && value < INFINITY &&
           !((at[-PITCH - 1] > value) | (at[-PITCH] > value) | (at[1 - PITCH] > value) |
             (at[-1] > value) | (at[1] >= value) | (at[PITCH - 1] >= value) | (at[PITCH] >= value) |
             (at[PITCH + 1] >= value));
}

__kernel void harris_peaks(VIEW_ARG(corners), VIEW_ARG(result), VIEW_ARG(image),
                           float k, float scale, float threshold)
{
    __local float tile[SOURCE_HIGH * PITCH], gx[HIGH * PITCH], gy[HIGH * PITCH];
    const View marks = VIEW(corners), dst = VIEW(result), src = VIEW(image);
    const int left = get_group_id(0) * (RESPONSE_WIDE - 2), top = get_group_id(1) * (RESPONSE_HIGH - 2);
    const int first = get_local_id(1) * RUN;

    load_tile(tile, src, left, top);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_COLUMN(x, WIDE)
        gradients(gx, gy, tile, x, first);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_COLUMN(x, RESPONSE_WIDE)
        responses(tile, gx, gy, x, first, k, scale);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int columns = min(RESPONSE_WIDE - 2, src.width - 2 * MARGIN - left);
    const int rows = min(min(RESPONSE_HIGH - 2, src.height - 2 * MARGIN - top), first + RUN);
    for (int y = first; y < rows; y++)
        FOR_EACH_COLUMN(start, columns)
            if (ANY_ABOVE(AT(tile, start + 1, y + 1), threshold))
                for (int x = start; x < min(start + STEP, columns); x++)
                    if (is_peak(tile + (y + 1) * PITCH + x + 1, threshold)) {
                        const int column = left + MARGIN + x, row = top + MARGIN + y;
                        ROW(float, dst, row)[column] = tile[(y + 1) * PITCH + x + 1];
                        add_marks(marks, column, row, 1);
                    }
}
