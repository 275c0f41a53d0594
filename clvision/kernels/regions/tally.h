// Sums over each label's pixels, in a table with a slot for each label. A work-item walks a tile a
// word wide and ROWS high, takes a word's pixels of one label at once as bits, and goes to the
// table only when the label changes. All sums are integers, so their order does not matter.

#include "regions/bits.h"
#include "regions/forest.h"

// A table starts as zeros, so a minimum is kept as the maximum of its complement.
typedef struct {
    u32 sum_x[2], sum_y[2], area, not_left, not_top, right, bottom, unused;
} Shape;

// The slice that holds a row. A flat image has a `slice_height` of 0.
INLINE int slice_of(int row, int slice_height) { return slice_height ? row / slice_height : 0; }

// Labels as slots, or if they are too scattered for that, hashed into 2^hash_bits slots.
INLINE u32 slot_of(__global u32 *keys, int hash_bits, u32 label)
{
    if (!hash_bits)
        return label;
    u32 slot = label * 0x9E3779B1u >> (32 - hash_bits);
    for (;; slot = (slot + 1) & low_bits(hash_bits)) {
        u32 key = PEEK(keys + slot);
        if (!key)
            key = atomic_cmpxchg(keys + slot, 0, label);
        if (!key || key == label)
            return slot;
    }
}

// Adds to a 64-bit sum, low half first.
INLINE void add_wide(__global u32 *sum, u64 amount)
{
    const u32 low = (u32)amount;
    const u32 high = (u32)(amount >> 32) + (low && atomic_add(sum, low) > ~low);
    if (high)
        atomic_add(sum + 1, high);
}

INLINE u32 labelled_pixels(View labels, int x, int y)
{
    WORD_WHERE(T, ROW(T, labels, y), x, labels.width, > (T)0, bits);
    return bits;
}

// Takes the first label of `*left` out of it, and gives that label's pixels.
INLINE u32 take_label(View labels, int x, int y, u32 *left, u32 *label)
{
    const T value = ROW(T, labels, y)[x + lowest_bit(*left)];
    WORD_WHERE(T, ROW(T, labels, y), x, labels.width, == value, bits);
    *left &= ~bits;
    *label = value;
    return bits;
}

// Runs its body with `label`, and its `bits` in the word at x, y, throughout the tile at x.
#define FOR_EACH_PIECE(labels, x, y, label, bits)                                                 \
    FOR_EACH_ROW(y, (labels).height)                                                              \
        for (u32 left_ = labelled_pixels(labels, x, y), label, bits;                              \
             left_ && (bits = take_label(labels, x, y, &left_, &label));)
