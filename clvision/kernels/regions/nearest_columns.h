// The column half of nearest.h: each band's sites as bits, and the nearest site beyond the band.

#include "lib/planes.h"
#include "regions/nearest.h"
#define S T
#include "lib/planes.inc"

// Sites are the pixels that are zero in every channel, or with `nonzero` the others. ROWS is BAND.
__kernel void pack_columns(__global s32 *sites, VIEW_ARG(src), int nonzero)
{
    const View src = VIEW(src);
    if (FIRST_ROW >= src.height)
        return;
    const int rows = min(BAND, src.height - FIRST_ROW);
    FOR_EACH_VECTOR(x, padded_width(src.width)) {
        VEC(s32) bits = SPLAT(s32, 0);
        for (int n = 0; n < rows && x < src.width; n++) {
            VEC(T) planes[CHANNELS];
            LOAD_PLANES(T, planes, CHANNELS, ROW(T, src, FIRST_ROW + n), x, src.width);
            UNROLL for (int channel = 0; channel < CHANNELS; channel++)
                bits |= CONVERT(s32, planes[channel] != (T)0) & 1 << n;
        }
        if (!nonzero)
            bits ^= (1 << rows) - 1;
        bits &= LANE_NUMBERS < src.width - x;
        PUT(s32, BAND_ROW(sites, get_global_id(1), src.width) + x, bits);
    }
}

// The row of the last site above each band, and of the first below it. `ends` gets a row of each
// column's last site and one of its first. For a strip, `beyond` has a row of the last site above
// it and one of the first below.
__kernel void carry_columns(__global s32 *restrict above, __global s32 *restrict below,
                            __global s32 *restrict ends, __global const s32 *sites,
                            __global const s32 *beyond, int has_beyond, int width, int bands)
{
    const int x = get_global_id(0) * LANES;
    if (x >= padded_width(width))
        return;
    VEC(s32) last = SPLAT(s32, -NO_SITE), first = SPLAT(s32, NO_SITE);
    if (has_beyond)
        last = AT(s32, beyond + x), first = AT(s32, BAND_ROW(beyond, 1, width) + x);
#if !ON_CPU
#pragma unroll 4
#endif
    for (int down = 0; down < bands; down++) {
        const int up = bands - 1 - down;
        const VEC(s32) upper = AT(s32, BAND_ROW(sites, down, width) + x);
        const VEC(s32) lower = AT(s32, BAND_ROW(sites, up, width) + x);
        PUT(s32, BAND_ROW(above, down, width) + x, last);
        PUT(s32, BAND_ROW(below, up, width) + x, first);
        last = upper != 0 ? down * BAND + highest_bits(upper) : last;
        first = lower != 0 ? up * BAND + lowest_bits(lower) : first;
    }
    PUT(s32, ends + x, last);
    PUT(s32, BAND_ROW(ends, 1, width) + x, first);
}
