// For each row, how far in from either end the first sample outside low..high lies. `reaches` starts
// at 0 and gets the samples from the first such one to the row's end, and from its start to the
// last. A row is searched from both ends by as many work-items as the launch is wide, and each stops
// at its first find, so only the margins are read.
//
// Build options: T.
#include "lib/any.h"
#include "lib/compact.h"

// The lanes that differ, as bits.
INLINE uint differing(__global const T *row, __global const T *lows, __global const T *highs, int x,
                      int samples)
{
    const VEC(T) value = LOAD(T, row, x, samples);
    const VEC(T) low = LOAD(T, lows, x, samples), high = LOAD(T, highs, x, samples);
    const VEC(MASK(T)) both_nan = (value != value) & (low != low);
    const VEC(MASK(T)) differs = ~(((value >= low) & (value <= high)) | both_nan);
    return ANY(differs) ? LANE_BITS(differs) : 0;
}

__kernel void trim(VIEW_ARG(image), __global const T *lows, __global const T *highs,
                   __global int *reaches)
{
    const View src = VIEW(image);
    const int y = get_global_id(1), samples = src.width * src.channels;
    const int start = (int)get_global_id(0) * LANES, step = (int)get_global_size(0) * LANES;
    if (y >= src.height)
        return;
    __global const T *row = ROW(T, src, y);
    uint bits = 0;
    int x = start;
    while (x < samples && !(bits = differing(row, lows, highs, x, samples)))
        x += step;
    if (!bits)
        return;
    atomic_max(reaches + 2 * y, samples - x - (31 - (int)clz(bits & -bits)));
    x = start + (samples - 1 - start) / step * step;
    while (!(bits = differing(row, lows, highs, x, samples)))
        x -= step;
    atomic_max(reaches + 2 * y + 1, x + 32 - (int)clz(bits));
}
