// Masks as words of 32 pixels, the leftmost in bit 0. A word is tested, shifted or skipped at once.

#include "lib/compact.h"

#define WORD 32

INLINE int words_in(int width) { return (width + WORD - 1) / WORD; }

// The lowest `count` bits, for a count of 1 or more.
INLINE u32 low_bits(int count) { return count >= WORD ? ~0u : (1u << count) - 1; }

// The bits up to and including the lowest set one.
INLINE u32 through_lowest(u32 bits) { return bits ^ (bits - 1); }

// Runs its body with x at each set bit of the word at `left`.
#define FOR_EACH_BIT(x, left, word)                                                               \
    for (u32 bits_ = (word), x; bits_ && (x = (left) + lowest_bit(bits_), true); bits_ &= bits_ - 1)

// The same for the lanes of a vector. A GPU needs each to be known at build time.
#if ON_CPU
#define FOR_EACH_LANE_OF(lane, bits) FOR_EACH_BIT(lane, 0, bits)
#else
#define FOR_EACH_LANE_OF(lane, bits)                                                              \
    UNROLL for (int lane = 0; lane < LANES; lane++) if ((bits) >> lane & 1)
#endif

// All ones in the lanes whose bit is set.
INLINE VEC(s32) lanes_of(u32 bits)
{
    return (SPLAT(s32, bits) & SPLAT(s32, 1) << LANE_NUMBERS) != 0;
}

// A GPU's rows are padded to whole vectors, so there the last one needs no care.
#define READABLE(width) (ON_CPU ? (width) : INT_MAX)

// The word at pixel x of a row, of the samples for which `samples TEST` holds.
#define WORD_WHERE(type, row, x, width, TEST, word)                                               \
    u32 word = 0;                                                                                 \
    UNROLL for (int lane_ = 0; lane_ < WORD; lane_ += LANES)                                      \
        if ((x) + lane_ < (width))                                                                \
            word |= LANE_BITS(LOAD(type, row, (x) + lane_, READABLE(width)) TEST) << lane_;      \
    word &= low_bits((width) - (x))

// Writes a word as 0 and 255.
INLINE void store_mask(__global u8 *row, int x, int width, u32 word)
{
    UNROLL for (int lane = 0; lane < WORD; lane += LANES)
        if (x + lane < width)
            STORE(u8, row, x + lane, width, CONVERT(u8, lanes_of(word >> lane)));
}
