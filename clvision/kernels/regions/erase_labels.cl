// Zeroes, in a copy of the labels, those of less than `min_area`.

#include "regions/tally.h"

__kernel void erase_small(VIEW_ARG(dst), __global const Shape *shapes, __global u32 *keys,
                          int hash_bits, VIEW_ARG(labels), int min_area)
{
    const View dst = VIEW(dst), labels = VIEW(labels);
    FOR_EACH_STEP(x, labels.width, WORD)
        FOR_EACH_PIECE(labels, x, y, label, bits)
            if (shapes[slot_of(keys, hash_bits, label)].area < min_area)
                for (; bits; bits &= bits - 1)
                    ROW(T, dst, y)[x + lowest_bit(bits)] = 0;
}
