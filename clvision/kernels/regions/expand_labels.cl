// Copies the nearest site's pixel, if its squared distance is at most `limit`.

#include "regions/bits.h"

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
    u32 reached = TRUE_LANES((squares > (COST)0) & (squares <= limit)) & low_bits(dst.width - x);
    s32 lanes[LANES];
    TO_LANES(s32, lanes, columns);
#if ON_CPU
    for (; reached; reached &= reached - 1) {
        const int lane = lowest_bit(reached);
#else
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        if (!(reached >> lane & 1))
            continue;
#endif
        __global const T *site = ROW(T, src, y + gaps[lanes[lane]]) + lanes[lane] * CHANNELS;
        UNROLL for (int channel = 0; channel < CHANNELS; channel++)
            row[(x + lane) * CHANNELS + channel] = site[channel];
    }
}

#include "regions/nearest_rows.h"
