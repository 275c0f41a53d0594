// Each label's sums of x², xy and y², and the kinds of step along its perimeter; see tally.h. In a
// volume there are 6 SUMS, with xz, yz and z².
//
// Build options: T, SUMS.

#include "regions/runs.h"
#include "regions/tally.h"

// For each sum, that of the low 32 bits of its terms and that of their high ones.
typedef struct {
    u32 low[SUMS][2], high[SUMS][2];
} Moments;

// Of one label within a tile, from the tile's corner.
typedef struct {
    u32 area, x, y, xx, xy, yy;
} Part;

INLINE void add_part(__global Moments *moments, Part part, u64 x, u64 y, u64 z)
{
    // With a tile's 512 pixels and sides of up to 2^27, these hold in 64 bits.
    const u64 sums[6] = {
        part.xx + 2 * x * part.x + x * x * part.area,
        part.xy + x * part.y + y * part.x + x * y * part.area,
        part.yy + 2 * y * part.y + y * y * part.area,
        z * (part.x + x * part.area),
        z * (part.y + y * part.area),
        z * z * part.area,
    };
    UNROLL for (int n = 0; n < SUMS; n++) {
        add_wide(moments->low[n], (u32)sums[n]);
        add_wide(moments->high[n], sums[n] >> 32);
    }
}

// 0 + 1 + 4 + ... + (n - 1)²
INLINE u32 squares_below(u32 n) { return (n - 1) * n * (2 * n - 1) / 6; }

// The labels may be a strip that begins at row `top`.
__kernel void tally_moments(__global Moments *table, __global u32 *keys, int hash_bits,
                            VIEW_ARG(labels), int top, int slice_height)
{
    const View labels = VIEW(labels);
    const Part none = {0, 0, 0, 0, 0, 0};
    FOR_EACH_STEP(x, labels.width, WORD) {
        u32 current = 0;
        int z = 0;
        Part part = none;
        FOR_EACH_PIECE(labels, x, y, label, bits) {
            const int slice = slice_of(top + y, slice_height);
            if ((label != current || slice != z) && current) {
                add_part(table + slot_of(keys, hash_bits, current), part, x,
                         top + FIRST_ROW - z * slice_height, z);
                part = none;
            }
            current = label, z = slice;
            const u32 row = y - FIRST_ROW;
            while (bits) {
                const u32 start = lowest_bit(bits), count = count_bits(take_stretch(&bits));
                const u32 sum = count * (2 * start + count - 1) / 2;
                part.area += count, part.x += sum, part.y += count * row;
                part.xx += squares_below(start + count) - squares_below(start);
                part.xy += sum * row, part.yy += count * row * row;
            }
        }
        if (current)
            add_part(table + slot_of(keys, hash_bits, current), part, x,
                     top + FIRST_ROW - z * slice_height, z);
    }
}

#define RIM_OF(rims, labels, x, y) (rims)[(size_t)(y) * words_in((labels).width) + (x) / WORD]

INLINE u32 pixels_of(View labels, int x, int y, T label)
{
    if ((uint)y >= labels.height)
        return 0;
    WORD_WHERE(T, ROW(T, labels, y), x, labels.width, == label, bits);
    return bits;
}

INLINE u32 has_label(View labels, int x, int y, T label)
{
    return (uint)x < labels.width && ROW(T, labels, y)[x] == label;
}

// A rim pixel has something other than its own label above, below or beside it.
__kernel void find_rims(__global u32 *rims, VIEW_ARG(labels))
{
    const View labels = VIEW(labels);
    FOR_EACH_STEP(x, labels.width, WORD) {
        FOR_EACH_ROW(y, labels.height)
            RIM_OF(rims, labels, x, y) = 0;
        FOR_EACH_PIECE(labels, x, y, label, bits) {
            const u64 row = has_label(labels, x - 1, y, label) | (u64)bits << 1 |
                            (u64)has_label(labels, x + WORD, y, label) << 33;
            const u32 inner = (u32)(row & row >> 2) & pixels_of(labels, x, y - 1, label) &
                              pixels_of(labels, x, y + 1, label);
            RIM_OF(rims, labels, x, y) |= bits & ~inner;
        }
    }
}

// The rim pixels of `label` from x - 1 to x + WORD.
INLINE u64 rim_around(__global const u32 *rims, View labels, int x, int y, T label)
{
    if ((uint)y >= labels.height)
        return 0;
    __global const u32 *word = &RIM_OF(rims, labels, x, y);
    const u64 before = has_label(labels, x - 1, y, label) ? word[-1] >> 31 : 0;
    const u64 after = has_label(labels, x + WORD, y, label) ? word[1] & 1 : 0;
    return before | (u64)(*word & pixels_of(labels, x, y, label)) << 1 | after << 33;
}

// How many of four words have each bit, as binary digits.
typedef struct {
    u32 ones, twos, fours;
} Count;

INLINE Count count_of(u32 a, u32 b, u32 c, u32 d)
{
    const Count count = {a ^ b ^ c ^ d, (a & b) ^ (c & d) ^ ((a ^ b) & (c ^ d)), a & b & c & d};
    return count;
}

// Counts, for rows `first` to `end`, the rim pixels where the rim runs straight, runs diagonally,
// and turns from the one to the other. Its neighbours on the rim, by side and by corner, tell.
__kernel void tally_perimeters(__global u32 *table, __global u32 *keys, int hash_bits,
                               VIEW_ARG(labels), __global const u32 *rims, int first, int end)
{
    const View labels = VIEW(labels);
    FOR_EACH_STEP(x, labels.width, WORD) {
        FOR_EACH_ROW(y, end) {
            for (u32 left = y < first ? 0 : RIM_OF(rims, labels, x, y), label; left;) {
                take_label(labels, x, y, &left, &label);
                const u64 above = rim_around(rims, labels, x, y - 1, label);
                const u64 here = rim_around(rims, labels, x, y, label);
                const u64 below = rim_around(rims, labels, x, y + 1, label);
                const Count sides = count_of(above >> 1, here, here >> 2, below >> 1);
                const Count corners = count_of(above, above >> 2, below, below >> 2);
                const u32 no_side = ~(sides.ones | sides.twos | sides.fours);
                const u32 one_side = sides.ones & ~sides.twos, three = corners.ones & corners.twos;
                const u32 kinds[3] = {
                    sides.twos & ~(three | corners.fours),
                    (no_side & corners.twos & ~corners.ones) | (one_side & three),
                    one_side & (corners.ones ^ corners.twos),
                };
                __global u32 *counts = table + 3 * (size_t)slot_of(keys, hash_bits, label);
                UNROLL for (int n = 0; n < 3; n++)
                    if (kinds[n] & (u32)(here >> 1))
                        atomic_add(counts + n, count_bits(kinds[n] & (u32)(here >> 1)));
            }
        }
    }
}
