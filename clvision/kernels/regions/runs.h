// A mask as runs: the stretches of object along its rows. Components are sets of runs, which are
// far fewer than pixels. Row y's runs are numbered from y × row_capacity, so numbers rise in raster
// order with no scan across rows, and a component's root is its first run.

#include "regions/bits.h"

// x holds a word's pixels, and y the number of the first run that reaches into it.
typedef uint2 Word;

INLINE u32 row_capacity(int width) { return (width + 1) / 2; }

INLINE size_t word_index(int x, int y, int width) { return (size_t)y * words_in(width) + x / WORD; }

// The first pixel of each stretch of ones.
INLINE u32 starts_of(u32 bits) { return bits & ~(bits << 1); }

// The last run that begins within the bits `through`, or before them.
INLINE u32 run_at(Word word, u32 through)
{
    return word.y + count_bits(starts_of(word.x) & through) - 1;
}

// Removes the lowest stretch of ones from `*bits`, and gives it.
INLINE u32 take_stretch(u32 *bits)
{
    const u32 stretch = *bits & ~(*bits + (*bits & -*bits));
    *bits ^= stretch;
    return stretch;
}
