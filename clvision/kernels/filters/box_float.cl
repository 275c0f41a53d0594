// The mean of a run of floats down each column, in a time that does not depend on its length.
//
// A running sum would never forget a NaN or its rounding errors, so this is van Herk's way: cut the
// column into blocks as long as the run, which is then the end of one block and the start of the
// next. All runs that start in a block hold its last sample, and that is their anchor.
//
// A work-item takes one block of STRIP vectors. `origin` is where the first block starts, which the
// host ties to the whole image so that tiling changes nothing.
//
// Build options: T, STRIP.

#include "filters/anchor.h"

#define FOR_EACH_OF_STRIP for (int n = 0, x = left; n < STRIP && x < samples; n++, x += LANES)

INLINE VEC(f32) fetch(__global const f32 *row, int x, View src, Border border)
{
    return row ? LOAD(f32, row, x, src.width * src.channels)
               : LOAD_BORDERED(f32, row, x, src.width, src.channels, border);
}

__kernel void mean_of_runs(VIEW_ARG(result), VIEW_ARG(image), Border border, int origin, int length)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int left = get_global_id(0) * STRIP * LANES, samples = dst.width * dst.channels;
    const int start = origin + (int)get_global_id(1) * length, last = start + length - 1;
    const int above = length / 2;
    if (start >= dst.height)
        return;

    VEC(f32) anchors[STRIP], sums[STRIP];
    __global const f32 *row = BORDERED_ROW(f32, src, last - above, border);
    FOR_EACH_OF_STRIP
        anchors[n] = anchor_of(fetch(row, x, src, border)), sums[n] = SPLAT(f32, 0);
    for (int y = last; y >= max(start, 0); y--) {
        row = BORDERED_ROW(f32, src, y - above, border);
        FOR_EACH_OF_STRIP {
            sums[n] += fetch(row, x, src, border) - anchors[n];
            if (y < dst.height)
                STORE(f32, ROW(f32, dst, y), x, samples, sums[n]);
        }
    }

    FOR_EACH_OF_STRIP
        sums[n] = SPLAT(f32, 0);
    for (int y = start; y <= min(last, dst.height - 1); y++) {
        row = BORDERED_ROW(f32, src, y - above + length, border);
        FOR_EACH_OF_STRIP {
            if (y >= 0) {
                const VEC(f32) sum = LOAD(f32, ROW(f32, dst, y), x, samples) + sums[n];
                STORE(f32, ROW(f32, dst, y), x, samples, anchors[n] + sum / (f32)length);
            }
            sums[n] += fetch(row, x, src, border) - anchors[n];
        }
    }
}

#if ON_CPU

#include "lib/turn.h"

// Samples `first` to `first + count` of LANES rows, as a vector for each.
INLINE void turn_rows(__global VEC(f32) *line, View src, int top, int first, int count, Border border)
{
    for (int x = 0; x < count; x += LANES) {
        VEC(f32) square[LANES], turned[LANES];
        UNROLL for (int r = 0; r < LANES; r++)
            square[r] = LOAD_BORDERED(f32, ROW(f32, src, min(top + r, src.height - 1)), first + x,
                                      src.width, src.channels, border);
        turn_square(turned, square);
        UNROLL for (int n = 0; n < LANES; n++)
            line[x + n] = turned[n];
    }
}

// The means of the runs that start in one block. Each replaces its first sample, `step` apart.
INLINE void mean_in_place(__global VEC(f32) *block, long step, long length)
{
    const VEC(f32) anchor = anchor_of(block[(length - 1) * step]);
    VEC(f32) sum = SPLAT(f32, 0);
    for (long n = length - 1; n >= 0; n--)
        block[n * step] = sum += block[n * step] - anchor;
    sum = SPLAT(f32, 0);
    for (long n = 0; n < length; n++) {
        block[n * step] = anchor + (block[n * step] + sum) / (f32)length;
        sum += block[(length + n) * step] - anchor;
    }
}

// The same means along the rows, which a CPU turns LANES at a time into a line that stays in its
// cache. A work-item takes every so many rows, and has one of the `lines`, of `pitch` vectors.
__kernel void mean_of_row_runs(VIEW_ARG(result), VIEW_ARG(image), Border border, int length,
                               __global VEC(f32) *lines, int pitch)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int channels = dst.channels, samples = dst.width * channels;
    __global VEC(f32) *line = lines + get_global_id(0) * pitch;
    for (int top = get_global_id(0) * LANES; top < dst.height; top += get_global_size(0) * LANES) {
        turn_rows(line, src, top, -(length / 2) * channels, pitch, border);
        for (int start = 0; start < samples; start += length * channels)
            for (int channel = 0; channel < channels; channel++)
                mean_in_place(line + start + channel, channels, length);
        for (int x = 0; x < samples; x += LANES) {
            VEC(f32) square[LANES], turned[LANES];
            UNROLL for (int n = 0; n < LANES; n++)
                square[n] = line[x + n];
            turn_square(turned, square);
            UNROLL for (int r = 0; r < LANES; r++)
                if (top + r < dst.height)
                    STORE(f32, ROW(f32, dst, top + r), x, samples, turned[r]);
        }
    }
}

#endif
