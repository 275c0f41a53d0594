// Copies the nearest site's pixel, if its squared distance is at most `limit`.
//
// Build options: T, CHANNELS, COST, TEAM.

#include "regions/bits.h"

// The site `gap` rows above x, y if there is one, and otherwise that as far below.
INLINE __global const T *site_in(View src, int x, int y, int gap)
{
    __global const T *upper = ROW(T, src, y < gap ? y + gap : y - gap) + x * CHANNELS;
    T any = 0;
    UNROLL for (int channel = 0; channel < CHANNELS; channel++)
        any |= upper[channel];
    return any ? upper : ROW(T, src, y + gap) + x * CHANNELS;
}

INLINE void emit(View dst, View src, int x, int y, VEC(COST) squares, VEC(s32) columns,
                 __global const s32 *gaps, COST limit)
{
    __global T *row = ROW(T, dst, y);
    const int samples = dst.width * CHANNELS;
    UNROLL for (int n = 0; n < CHANNELS; n++) {
        const int at = x * CHANNELS + n * LANES;
        if (at < samples)
            STORE(T, row, at, samples, LOAD(T, ROW(T, src, y), at, samples));
    }
    const u32 reached =
        LANE_BITS((squares > (COST)0) & (squares <= limit)) & low_bits(dst.width - x);
    s32 lanes[LANES];
    TO_LANES(s32, lanes, columns);
    FOR_EACH_LANE_OF(lane, reached) {
        __global const T *site = site_in(src, lanes[lane], y, gaps[lanes[lane]]);
        UNROLL for (int channel = 0; channel < CHANNELS; channel++)
            row[(x + lane) * CHANNELS + channel] = site[channel];
    }
}

#include "regions/nearest_rows.h"
