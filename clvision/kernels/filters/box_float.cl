// The mean of a run of floats, down or (with ACROSS) across, in a time that does not depend on its
// length. A running sum would never forget a NaN or its rounding errors, so this is van Herk's way:
// cut the line into blocks as long as the run, which is then the end of one block and the start of
// the next. All runs that start in a block hold its last sample, and that is their anchor.
//
// A work-item takes one block of LANES lines. `origin` is where the first block starts, which the
// host ties to the whole image so that tiling changes nothing.

#include "filters/anchor.h"

#if ACROSS

// The lanes are rows, and `line` counts their groups and channels.
#define FOR_EACH_LANE(view)                                                                       \
    const int channel = line % view.channels, top = line / view.channels * LANES;                 \
    UNROLL for (int lane = 0; lane < LANES; lane++)

INLINE VEC(f32) get(View view, int line, int x, Border border)
{
    f32 lanes[LANES];
    FOR_EACH_LANE(view) {
        __global const f32 *row = ROW(f32, view, min(top + lane, view.height - 1));
        lanes[lane] = BORDERED_SAMPLE(f32, row, x, channel, view.width, view.channels, border);
    }
    return FROM_LANES(f32, lanes);
}

INLINE void put(View view, int line, int x, VEC(f32) values)
{
    f32 lanes[LANES];
    TO_LANES(f32, lanes, values);
    FOR_EACH_LANE(view)
        if (top + lane < view.height)
            ROW(f32, view, top + lane)[x * view.channels + channel] = lanes[lane];
}

#else

INLINE VEC(f32) get(View view, int line, int y, Border border)
{
    return LOAD_BORDERED(f32, BORDERED_ROW(f32, view, y, border), line * LANES, view.width, view.channels, border);
}

INLINE void put(View view, int line, int y, VEC(f32) values)
{
    STORE(f32, ROW(f32, view, y), line * LANES, view.width * view.channels, values);
}

#endif

__kernel void mean_of_runs(VIEW_ARG(result), VIEW_ARG(image), Border border, int lines, int origin, int length)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int line = get_global_id(ACROSS), size = ACROSS ? dst.width : dst.height, before = length / 2;
    const int start = origin + (int)get_global_id(!ACROSS) * length, last = start + length - 1;
    if (line >= lines || start >= size)
        return;

    const VEC(f32) anchor = anchor_of(get(src, line, last - before, border));
    VEC(f32) sum = SPLAT(f32, 0);
    for (int at = last; at >= max(start, 0); at--) {
        sum += get(src, line, at - before, border) - anchor;
        if (at < size)
            put(dst, line, at, sum);
    }
    sum = SPLAT(f32, 0);
    for (int at = start; at <= min(last, size - 1); at++) {
        if (at >= 0)
            put(dst, line, at, anchor + (get(dst, line, at, border) + sum) / (f32)length);
        sum += get(src, line, at - before + length, border) - anchor;
    }
}
