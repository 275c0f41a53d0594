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

#if ON_CPU
// Hatching and dither crowd a word with runs, which mostly have one fate. A CPU then deals with
// their entries, from 8 to 16 of them, as two vectors that may overlap.
#define CROWD 12

typedef uint8 Entries __attribute__((aligned(4), may_alias));
#define ENTRIES(pointer) (*(__global Entries *)(pointer))

// Whether entry n is `first` + n × `step`, for each n below `count`.
INLINE bool entries_are(__global const u32 *entries, int count, u32 first, u32 step)
{
    const uint8 wanted = first + step * (uint8)(0, 1, 2, 3, 4, 5, 6, 7);
    const ulong4 wrong = as_ulong4((ENTRIES(entries) ^ wanted) |
                                   (ENTRIES(entries + count - 8) ^ wanted + step * (count - 8)));
    return !(wrong.s0 | wrong.s1 | wrong.s2 | wrong.s3);
}

// Whether a word is a crowd of runs whose entries are all the same.
INLINE bool is_crowd_alike(__global const u32 *entries, Word word)
{
    const int count = count_bits(starts_of(word.x));
    return count >= CROWD && entries_are(entries + word.y, count, entries[word.y], 0);
}
#endif
