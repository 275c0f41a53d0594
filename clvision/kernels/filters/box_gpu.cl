// Sums of integers under a box, on a GPU, in a time that does not depend on its size.
//
// `row_totals` makes each row's running totals. They may wrap round, as the unsigned type TOTAL
// does; the difference of two is still the sum of a run. `box` then moves down a column, adding
// one such run and taking one away. Runs that leave the image are worked out, not padded.
//
// Build options: T, CHANNELS, OUT, DIVISION, FITS, GROUP, SUM, TOTAL.

#include "filters/scale.h"

// A group takes a row, GROUP × PIXELS pixels at a time.
#define PIXELS LANES

__kernel void row_totals(VIEW_ARG(result), VIEW_ARG(image))
{
    __local TOTAL parts[CHANNELS][GROUP], stretches[CHANNELS][GROUP / 16];
    const View dst = VIEW(result), src = VIEW(image);
    const int item = get_local_id(0), y = get_global_id(1);
    TOTAL carried[CHANNELS];
    UNROLL for (int c = 0; c < CHANNELS; c++)
        carried[c] = 0;

    for (int left = 0; left < src.width; left += GROUP * PIXELS) {
        const int first = (left + item * PIXELS) * CHANNELS, samples = src.width * CHANNELS;
        TOTAL totals[PIXELS * CHANNELS];
        UNROLL for (int n = 0; n < CHANNELS; n++)
            TO_LANES(TOTAL, totals + n * LANES,
                     CONVERT(TOTAL, LOAD(T, ROW(T, src, y), first + n * LANES, samples)));
        UNROLL for (int n = CHANNELS; n < PIXELS * CHANNELS; n++)
            totals[n] += totals[n - CHANNELS];
        UNROLL for (int c = 0; c < CHANNELS; c++)
            parts[c][item] = totals[(PIXELS - 1) * CHANNELS + c];
        barrier(CLK_LOCAL_MEM_FENCE);

        // Each stretch of 16 parts is totalled by one work-item.
        if (item < GROUP / 16 * CHANNELS) {
            const int c = item / (GROUP / 16), stretch = item % (GROUP / 16);
            TOTAL total = 0;
            UNROLL for (int n = 0; n < 16; n++) {
                const TOTAL part = parts[c][16 * stretch + n];
                parts[c][16 * stretch + n] = total;
                total += part;
            }
            stretches[c][stretch] = total;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        UNROLL for (int c = 0; c < CHANNELS; c++) {
            TOTAL before = carried[c] + parts[c][item];
            UNROLL for (int stretch = 0; stretch < GROUP / 16; stretch++) {
                before += stretch < item / 16 ? stretches[c][stretch] : 0;
                carried[c] += stretches[c][stretch];
            }
            UNROLL for (int n = 0; n < PIXELS; n++)
                totals[n * CHANNELS + c] += before;
        }
        UNROLL for (int n = 0; n < CHANNELS; n++)
            STORE(TOTAL, ROW(TOTAL, dst, y), first + n * LANES, samples,
                  FROM_LANES(TOTAL, totals + n * LANES));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

// The sum of a channel's pixels before x, for any x; before a negative x it counts backwards.
INLINE TOTAL total_before(__global const TOTAL *totals, int x, int width, int mode, TOTAL outside)
{
#define BEFORE(x) ((x) > 0 ? totals[((x) - 1) * CHANNELS] : 0)
    if (x >= 0 && x <= width)
        return BEFORE(x);
    const TOTAL all = BEFORE(width);
    if (mode == BORDER_CONSTANT)
        return x < 0 ? x * outside : all + (x - width) * outside;
    if (mode == BORDER_REPLICATE || width == 1)
        return x < 0 ? x * BEFORE(1) : all + (x - width) * (all - BEFORE(width - 1));
    // Going back along the mirror image, which under reflect101 leaves out both ends.
    const int skipped = mode == BORDER_REFLECT101;
    const int period = mode == BORDER_WRAP ? width : 2 * (width - skipped), rest = modulo(x, period);
    const TOTAL turn = all + BEFORE(width - skipped);
    const TOTAL each_period = mode == BORDER_WRAP ? all : turn - BEFORE(skipped);
    return (x - rest) / period * each_period +
           (rest <= width ? BEFORE(rest) : turn - BEFORE(period + skipped - rest));
}

// The sum of the run of `length` pixels from `first`, in any row.
INLINE TOTAL run_of(View totals, int first, int length, int y, int channel, Border border)
{
    const TOTAL outside = BORDER_VALUE(T, border, channel);
    __global const TOTAL *row = BORDERED_ROW(TOTAL, totals, y, border);
    if (!row)
        return outside * length;
    row += channel;
    if (first > 0 && first + length <= totals.width)
        return row[(first + length - 1) * CHANNELS] - row[(first - 1) * CHANNELS];
    return total_before(row, first + length, totals.width, border.s0, outside) -
           total_before(row, first, totals.width, border.s0, outside);
}

// A work-item has one column of samples, and scales LANES rows of it together.
__kernel void box(VIEW_ARG(result), VIEW_ARG(running), Border border, int width,
                  int height, Scale scale, int band_rows)
{
    const View dst = VIEW(result), totals = VIEW(running);
    const int sample = get_global_id(0), top = get_global_id(1) * band_rows;
    if (sample >= dst.width * CHANNELS || top >= dst.height)
        return;
    const int first = sample / CHANNELS - width / 2, channel = sample % CHANNELS, above = height / 2 + 1;
    const bool columns_inside = first > 0 && first + width <= dst.width;

    TOTAL sum = 0;
    for (int y = top - above; y < top - above + height; y++)
        sum += run_of(totals, first, width, y, channel, border);
    for (int y = top; y < min(top + band_rows, dst.height); y += LANES) {
        SUM sums[LANES];
        if (columns_inside && y >= above && y + LANES - above + height <= dst.height) {
            UNROLL for (int r = 0; r < LANES; r++) {
                const int start = (first - 1) * CHANNELS + channel, end = start + width * CHANNELS;
                __global const TOTAL *leaving = ROW(TOTAL, totals, y + r - above);
                __global const TOTAL *entering = ROW(TOTAL, totals, y + r - above + height);
                sums[r] = sum += entering[end] - entering[start] - leaving[end] + leaving[start];
            }
        } else {
            // Each sum enters at the last lane, so that no index varies.
            TO_LANES(SUM, sums, SPLAT(SUM, 0));
            _Pragma("unroll 1") for (int r = y - above; r < y - above + LANES; r++) {
                UNROLL for (int lane = 1; lane < LANES; lane++)
                    sums[lane - 1] = sums[lane];
                sums[LANES - 1] = sum += run_of(totals, first, width, r + height, channel, border) -
                                         run_of(totals, first, width, r, channel, border);
            }
        }
        OUT values[LANES];
        TO_LANES(OUT, values, scaled(FROM_LANES(SUM, sums), scale));
        UNROLL for (int r = 0; r < LANES; r++)
            if (y + r < dst.height)
                ROW(OUT, dst, y + r)[sample] = values[r];
    }
}
