// The median of each sample across the frames of a stack: of n values in order, number n / 2 from
// 0. NaN is passed over.
//
// The median is built a bit at a time, from the top: a bit is set if no more than n / 2 values lie
// below the result so far. That needs no sorting and no memory, for any number of frames.
// KEY is the unsigned type of T's size, and COUNT one that holds the number of frames.
//
// Build options: T, COUNT, KEY.

#include "morphology/median_key.h"

#define TOP_BIT ((KEY)((KEY)1 << (BITS - 1)))

// Unsigned numbers in the order of the samples, with NaN last.
INLINE VEC(KEY) ordered(VEC(T) samples)
{
    const VEC(ORDERED) bits = REINTERPRET(ORDERED, samples);
    return REINTERPRET(KEY, TO_ORDERED(bits, SPLAT(ORDERED, INT_MAX))) ^ (KEY)LOWEST(ORDERED);
}

INLINE VEC(T) unordered(VEC(KEY) keys)
{
    const VEC(ORDERED) bits = REINTERPRET(ORDERED, keys ^ (KEY)LOWEST(ORDERED));
    return REINTERPRET(T, FROM_ORDERED(bits));
}

INLINE VEC(COUNT) count_below(VEC(KEY) limit, View stack, int x, int y, int samples)
{
    VEC(COUNT) below = SPLAT(COUNT, 0);
    for (int frame = 0; frame < stack.frames; frame++) {
        const VEC(T) values = LOAD(T, ROW(T, frame_of(stack, frame), y), x, samples);
        below -= CONVERT(COUNT, ordered(values) < limit);
    }
    return below;
}

__kernel void median(VIEW_ARG(result), VIEW_ARG(frames))
{
    const View dst = VIEW(result), stack = VIEW(frames);
    const int samples = dst.width * dst.channels;
    FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(x, samples) {
        VEC(COUNT) numbers = SPLAT(COUNT, stack.frames);
        if (IS_FLOAT(T))
            numbers = count_below(SPLAT(KEY, HIGHEST(KEY)), stack, x, y, samples);
        VEC(KEY) found = SPLAT(KEY, 0);
        for (KEY bit = TOP_BIT; bit; bit >>= 1) {
            const VEC(COUNT) below = count_below(found | bit, stack, x, y, samples);
            found = CONVERT(MASK(KEY), below <= numbers >> (COUNT)1) ? found | bit : found;
        }
        STORE(T, ROW(T, dst, y), x, samples, unordered(found));
    }
}
