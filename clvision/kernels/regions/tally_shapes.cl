// Each label's area, box and sums of coordinates; see tally.h.
//
// Build options: T.

#include "regions/tally.h"

// A first look, which tells how large the table must be: the highest label, the complement of the
// lowest, and a bound on how many there are.
__kernel void survey_labels(__global u32 *survey, VIEW_ARG(labels))
{
    const View labels = VIEW(labels);
    u32 highest = 0, lowest = ~0u, changes = 0, previous = 0;
    FOR_EACH_STEP(x, labels.width, WORD) {
        FOR_EACH_PIECE(labels, x, y, label, bits) {
            highest = max(highest, label), lowest = min(lowest, label);
            changes += label != previous;
            previous = label;
        }
    }
    if (changes) {
        raise_to(survey, highest);
        raise_to(survey + 1, ~lowest);
        atomic_add(survey + 2, changes);
    }
}

// Of one label within a tile, from the tile's corner. `columns` and `rows` have a bit for each
// used.
typedef struct {
    u32 area, sum_x, sum_y, columns, rows;
} Part;

INLINE u32 sum_of_places(u32 bits)
{
    return count_bits(bits & 0xAAAAAAAA) + 2 * count_bits(bits & 0xCCCCCCCC) +
           4 * count_bits(bits & 0xF0F0F0F0) + 8 * count_bits(bits & 0xFF00FF00) +
           16 * count_bits(bits & 0xFFFF0000);
}

INLINE void add_part(__global Shape *shape, Part part, int x, int y)
{
    atomic_add(&shape->area, part.area);
    add_wide(shape->sum_x, part.sum_x + (u64)x * part.area);
    add_wide(shape->sum_y, part.sum_y + (u64)y * part.area);
    raise_to(&shape->not_left, ~(x + lowest_bit(part.columns)));
    raise_to(&shape->not_top, ~(y + lowest_bit(part.rows)));
    raise_to(&shape->right, x + WORD - clz(part.columns));
    raise_to(&shape->bottom, y + WORD - clz(part.rows));
}

// What a volume's objects have beside their Shape, which is within a slice.
typedef struct {
    u32 sum_z[2], not_front, back;
} Depth;

INLINE void add_depth(__global Depth *depth, u32 area, int z)
{
    add_wide(depth->sum_z, (u64)z * area);
    raise_to(&depth->not_front, ~z);
    raise_to(&depth->back, z + 1);
}

INLINE void add_to_slot(__global Shape *shapes, __global Depth *depths, u32 slot, Part part, int x,
                        int top, int z, int slice_height)
{
    add_part(shapes + slot, part, x, top + FIRST_ROW - z * slice_height);
    if (slice_height)
        add_depth(depths + slot, part.area, z);
}

// The labels may be a strip that begins at row `top`.
__kernel void tally_shapes(__global Shape *shapes, __global Depth *depths, __global u32 *keys,
                           int hash_bits, VIEW_ARG(labels), int top, int slice_height)
{
    const View labels = VIEW(labels);
    FOR_EACH_STEP(x, labels.width, WORD) {
        u32 current = 0;
        int z = 0;
        Part part = {0, 0, 0, 0, 0};
        FOR_EACH_PIECE(labels, x, y, label, bits) {
            const int slice = slice_of(top + y, slice_height);
            if ((label != current || slice != z) && current) {
                const u32 slot = slot_of(keys, hash_bits, current);
                add_to_slot(shapes, depths, slot, part, x, top, z, slice_height);
                part.area = part.sum_x = part.sum_y = part.columns = part.rows = 0;
            }
            current = label, z = slice;
            part.area += count_bits(bits);
            part.sum_x += sum_of_places(bits);
            part.sum_y += count_bits(bits) * (y - FIRST_ROW);
            part.columns |= bits;
            part.rows |= 1u << (y - FIRST_ROW);
        }
        if (current)
            add_to_slot(shapes, depths, slot_of(keys, hash_bits, current), part, x, top, z,
                        slice_height);
    }
}
