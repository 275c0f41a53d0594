// Zeroes some objects in a copy of the image that holds them.
//
// Build options: T, OUT.

#include "regions/tally.h"

INLINE void erase(View dst, int x, int y, u32 bits)
{
    for (; bits; bits &= bits - 1)
        ROW(OUT, dst, y)[x + lowest_bit(bits)] = 0;
}

__kernel void erase_unless(VIEW_ARG(dst), __global const u8 *kept, __global u32 *keys,
                           int hash_bits, VIEW_ARG(labels))
{
    const View dst = VIEW(dst), labels = VIEW(labels);
    FOR_EACH_STEP(x, labels.width, WORD)
        FOR_EACH_PIECE(labels, x, y, label, bits)
            if (!kept[slot_of(keys, hash_bits, label)])
                erase(dst, x, y, bits);
}

__kernel void erase_small(VIEW_ARG(dst), __global const Shape *shapes, __global u32 *keys,
                          int hash_bits, VIEW_ARG(labels), int min_area)
{
    const View dst = VIEW(dst), labels = VIEW(labels);
    FOR_EACH_STEP(x, labels.width, WORD)
        FOR_EACH_PIECE(labels, x, y, label, bits)
            if (shapes[slot_of(keys, hash_bits, label)].area < min_area)
                erase(dst, x, y, bits);
}
