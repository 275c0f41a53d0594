// Marks: a bit for each pixel, which ops/common/compact.py turns into a list in raster order.
//
// A kernel that marks is built with LANES of 8, 16 or 32, and calls STORE_MARKS for every vector;
// or, where marks are few, calls add_marks for those alone. Past a row's end they may be anything.

// A bit for each lane of a comparison's result, lane 0 lowest.
#define LANE_BITS(mask) lane_bits(CONVERT(s8, mask))

#if LANES == 8
typedef uchar Marks;
#elif LANES == 16
typedef ushort __attribute__((may_alias)) Marks;
#else
typedef uint Marks;
#endif

#define STORE_MARKS(marks, x, y, bits) (ROW(Marks, marks, y)[(x) / LANES] = (Marks)(bits))

// Adds marks from x on, all in one word, to `blank_marks`.
INLINE void add_marks(View marks, int x, int y, uint bits)
{
    atomic_or(ROW(uint, marks, y) + x / 32, bits << x % 32);
}

// The 32 marks from x, a multiple of 32, less those past the row's end.
INLINE uint marks_at(__global const uint *row, int x, int width)
{
    const uint bits = row[x / 32];
    return width - x >= 32 ? bits : bits & (1u << (width - x)) - 1;
}

// The first of a row's words from `word` on that has a mark, or `words`. Most have none.
INLINE int next_marked(__global const uint *row, int word, int words)
{
    for (; word + 8 <= words; word += 8) {
        uint seen = 0;
        UNROLL for (int n = 0; n < 8; n++)
            seen |= row[word + n];
        if (seen)
            break;
    }
    while (word < words && !row[word])
        word++;
    return word;
}

#define FOR_EACH_MARKED_WORD(word, row, words)                                                    \
    for (int word = next_marked(row, 0, words); word < (words); word = next_marked(row, word + 1, words))

INLINE uint lane_bits(VEC(s8) mask)
{
#if ON_CPU && LANES == 32
    return top_bits(REINTERPRET(u8, mask));
#else
    s8 lanes[LANES];
    TO_LANES(s8, lanes, mask);
    uint bits = 0;
    UNROLL for (int lane = 0; lane < LANES; lane++)
        bits |= (uint)lanes[lane] & 1u << lane;
    return bits;
#endif
}
