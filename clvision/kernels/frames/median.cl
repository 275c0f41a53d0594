// The median of each sample across the frames of a stack: of n values in order, number n / 2 from
// 0. NaN is passed over.
//
// The median is built a bit at a time, from the top: a bit is set if no more than n / 2 values lie
// below the result so far. That needs no sorting and no memory, for any number of frames.
// BITS is the unsigned type of T's size, and COUNT one that holds the number of frames.

#define TOP_BIT ((BITS)((BITS)1 << (8 * BYTES(T) - 1)))

// Unsigned numbers in the order of the samples, with NaN last.
INLINE VEC(BITS) ordered(VEC(T) samples)
{
    const VEC(BITS) bits = REINTERPRET(BITS, samples);
#if IS_FLOAT(T)
    return samples != samples ? SPLAT(u32, UINT_MAX) : bits >= TOP_BIT ? ~bits : bits | TOP_BIT;
#else
    return IS_SIGNED(T) ? bits ^ TOP_BIT : bits;
#endif
}

INLINE VEC(T) unordered(VEC(BITS) keys)
{
#if IS_FLOAT(T)
    return REINTERPRET(T, keys >= TOP_BIT ? keys ^ TOP_BIT : ~keys);
#else
    return REINTERPRET(T, IS_SIGNED(T) ? keys ^ TOP_BIT : keys);
#endif
}

INLINE VEC(COUNT) count_below(VEC(BITS) limit, View stack, int x, int y, int samples)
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
            numbers = count_below(SPLAT(BITS, HIGHEST(BITS)), stack, x, y, samples);
        VEC(BITS) found = SPLAT(BITS, 0);
        for (BITS bit = TOP_BIT; bit; bit >>= 1) {
            const VEC(COUNT) below = count_below(found | bit, stack, x, y, samples);
            found = CONVERT(MASK(BITS), below <= numbers >> (COUNT)1) ? found | bit : found;
        }
        STORE(T, ROW(T, dst, y), x, samples, unordered(found));
    }
}
