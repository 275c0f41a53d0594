// Statistics of an image of VALUE under each label; see tally.h. The first pass finds the range.
// The second sums each value's excess over the lowest, which leaves the variance nothing to cancel.
// Floats are summed in fixed point, scaled to the largest magnitude under their own label.
//
// Build options: T, VALUE.

#include "regions/tally.h"

typedef struct {
    u32 sum[2], squares_low[2], squares_high[2], count, not_lowest, highest, unused;
} Values;

// A u32 that is ordered as the values are.
INLINE u32 rank_of(VALUE value)
{
#if IS_FLOAT(VALUE)
    return as_uint(value) ^ ((u32)(as_int(value) >> 31) | 0x80000000);
#else
    return IS_SIGNED(VALUE) ? (u32)value ^ 0x80000000 : value;
#endif
}

INLINE u32 magnitude_bits(u32 rank) { return (rank >> 31 ? rank : ~rank) & 0x7FFFFFFF; }
INLINE u32 exponent_of(u32 rank) { return max(magnitude_bits(rank) >> 23, 1u); }

// For a float, the value × 2^(157 - exponent) without its fraction, in two's complement.
INLINE u32 fixed_point(u32 rank, u32 exponent)
{
    if (!IS_FLOAT(VALUE))
        return rank;
    const u32 digits = magnitude_bits(rank) - ((exponent_of(rank) - 1) << 23);
    const u32 size = digits << 7 >> min(exponent - exponent_of(rank), 31u);
    return rank >> 31 ? size : -size;
}

// NaN is passed over.
#define FOR_EACH_VALUE(value, row, bits)                                                          \
    for (VALUE value; bits && (value = (row)[lowest_bit(bits)], true); bits &= bits - 1)          \
        if (value == value)

__kernel void tally_ranges(__global Values *table, __global u32 *keys, int hash_bits,
                           VIEW_ARG(labels), VIEW_ARG(image))
{
    const View labels = VIEW(labels), image = VIEW(image);
    FOR_EACH_STEP(x, labels.width, WORD) {
        FOR_EACH_PIECE(labels, x, y, label, bits) {
            u32 lowest = ~0u, highest = 0;
            FOR_EACH_VALUE(value, ROW(VALUE, image, y) + x, bits)
                lowest = min(lowest, rank_of(value)), highest = max(highest, rank_of(value));
            __global Values *values = table + slot_of(keys, hash_bits, label);
            raise_to(&values->not_lowest, ~lowest);
            raise_to(&values->highest, highest);
        }
    }
}

typedef struct {
    u64 sum, squares_low, squares_high;
    u32 count;
} Sums;

INLINE void add_sums(__global Values *values, Sums sums)
{
    atomic_add(&values->count, sums.count);
    add_wide(values->sum, sums.sum);
    add_wide(values->squares_low, sums.squares_low);
    add_wide(values->squares_high, sums.squares_high);
}

__kernel void tally_sums(__global Values *table, __global u32 *keys, int hash_bits,
                         VIEW_ARG(labels), VIEW_ARG(image))
{
    const View labels = VIEW(labels), image = VIEW(image);
    u32 current = 0, slot = 0, exponent = 0, origin = 0;
    Sums sums = {0, 0, 0, 0};
    FOR_EACH_STEP(x, labels.width, WORD) {
        FOR_EACH_PIECE(labels, x, y, label, bits) {
            if (label != current) {
                if (current)
                    add_sums(table + slot, sums);
                sums.sum = sums.squares_low = sums.squares_high = sums.count = 0;
                current = label;
                slot = slot_of(keys, hash_bits, label);
                const u32 lowest = ~table[slot].not_lowest;
                exponent = max(exponent_of(lowest), exponent_of(table[slot].highest));
                origin = fixed_point(lowest, exponent);
            }
            FOR_EACH_VALUE(value, ROW(VALUE, image, y) + x, bits) {
                const u64 excess = fixed_point(rank_of(value), exponent) - origin;
                sums.count++;
                sums.sum += excess;
                sums.squares_low += (u32)(excess * excess);
                if (BYTES(VALUE) > 2)
                    sums.squares_high += excess * excess >> 32;
            }
        }
    }
    if (current)
        add_sums(table + slot, sums);
}
