// Two samples of up to 16 bits in the halves of a word, which halves a GPU's work on them.
//
// A pair's samples lie `apart` in an array of words (see words.h). With half a vector between them,
// the pairs that a window needs are those of the next lanes, and each is made once.
// Every index must be known at build time.
#include "lib/packed.h"
#include "lib/words.h"

#define PAIRS JOIN(HALF_OF_, LANES)
#define HALF_OF_4 2
#define HALF_OF_8 4
#define HALF_OF_16 8
#define WORD_PAIRS (WORD_SAMPLES / 2)
#define HALF_PICKS(index, from) ((index) % 2 * 0x22 + 0x10 + (from) * 0x11)

INLINE uint halves_at(const uint *words, int first, int second)
{
    return pick_bytes(words[first / 2], words[second / 2],
                      HALF_PICKS(first, 0) | HALF_PICKS(second, 4) << 8);
}

// For max_halves and min_halves. A byte fills its half twice over, which keeps the order.
INLINE uint ordered_pair(const uint *words, int index, int apart)
{
    const int other = index + apart;
    if (BYTES(T) == 2)
        return halves_at(words, index, other);
    return pick_bytes(words[index / 4], words[other / 4], index % 4 * 0x11 | (other % 4 + 4) * 0x1100);
}

// Two bytes with room above each, so that plain sums of pairs are pairs of sums. `apart` is even.
INLINE uint summable_pair(const uint *words, int index, int apart)
{
    if (apart == 2 && index % 4 < 2)
        return pick_bytes(words[index / 4], 0, 0x4240 + index % 2 * 0x101);
    return pick_bytes(halves_at(words, index / 2, (index + apart) / 2), 0, 0x4240 + index % 2 * 0x101);
}

// The way back from ordered_pair: `count` words, from the pairs of their first half and second.
INLINE void unpair(uint *words, const uint *pairs, int count)
{
#define TWO(n) (BYTES(T) == 1 ? pick_bytes(pairs[2 * (n)], pairs[2 * (n) + 1], 0x6240) : pairs[n])
    if (count == 1)
        words[0] = TWO(0);
    UNROLL for (int n = 0; n < count / 2; n++) {
        const uint first = TWO(2 * n), second = TWO(2 * n + 1);
        words[n] = LOW_HALVES(first, second), words[count / 2 + n] = HIGH_HALVES(first, second);
    }
#undef TWO
}

// A vector as pairs: its first half of lanes in the low halves, and its second in the high.
typedef JOIN(uint, PAIRS) Pairs;
#define FROM_PAIRS(array) JOIN(vload, PAIRS)(0, array)
#define TO_PAIRS(array, vector) JOIN(vstore, PAIRS)(vector, 0, array)

INLINE VEC(T) unpaired(Pairs vector)
{
    uint pairs[PAIRS], words[VECTOR_WORDS];
    TO_PAIRS(pairs, vector);
    unpair(words, pairs, VECTOR_WORDS);
    return vector_of(words);
}
