// Guo and Hall's thinning on words of 32 pixels, as logic between the eight shifted neighbours. Two
// planes of bits take turns as source and result. They have a margin of zeros all round, and
// `stamps`, which has one too, holds the last pass that changed each row, so quiet rows cost
// nothing.
//
// Build options: T.

#include "regions/bits.h"
#include "regions/forest.h"

#define PLANE_ROW(plane, y, pitch) ((plane) + (size_t)((y) + 1) * (pitch) + 1)

__kernel void pack(__global u32 *plane, int pitch, VIEW_ARG(src), int invert)
{
    const View src = VIEW(src);
    FOR_EACH_ROW(y, src.height) {
        FOR_EACH_STEP(x, src.width, WORD) {
            WORD_WHERE(T, ROW(T, src, y), x, src.width, != (T)0, word);
            PLANE_ROW(plane, y, pitch)[x / WORD] = invert ? ~word & low_bits(src.width - x) : word;
        }
    }
}

__kernel void unpack(VIEW_ARG(dst), __global const u32 *plane, int pitch, int invert)
{
    const View dst = VIEW(dst);
    FOR_EACH_ROW(y, dst.height)
        FOR_EACH_STEP(x, dst.width, WORD)
            store_mask(ROW(u8, dst, y), x, dst.width,
                       PLANE_ROW(plane, y, pitch)[x / WORD] ^ -invert);
}

#if ON_CPU
#define WORDS_AT_ONCE 8
typedef u32 Words __attribute__((ext_vector_type(WORDS_AT_ONCE), aligned(4), may_alias));
#define ANY(words) ({ const ulong4 all_ = as_ulong4(words); all_.x | all_.y | all_.z | all_.w; })
#else
#define WORDS_AT_ONCE 1
typedef u32 Words;
#define ANY(words) (words)
#endif

// Two shifts and an `|` are compiled to a funnel shift, which Oclgrind cannot run.
#ifdef __SPIR__
#define EITHER(a, b) bitselect(a, b, b)
#else
#define EITHER(a, b) ((a) | (b))
#endif

#define WORDS_AT(pointer) (*(__global Words *)(pointer))
#define WEST_OF(pointer) EITHER(WORDS_AT(pointer) << 1, WORDS_AT((pointer) - 1) >> 31)
#define EAST_OF(pointer) EITHER(WORDS_AT(pointer) >> 1, WORDS_AT((pointer) + 1) << 31)

INLINE Words two_or_more(Words a, Words b, Words c, Words d)
{
    return (a & b) | (c & d) | ((a | b) & (c | d));
}

INLINE Words removable(__global const u32 *at, int pitch, bool first_half)
{
    const Words nw = WEST_OF(at - pitch), n = WORDS_AT(at - pitch), ne = EAST_OF(at - pitch);
    const Words w = WEST_OF(at), e = EAST_OF(at);
    const Words sw = WEST_OF(at + pitch), s = WORDS_AT(at + pitch), se = EAST_OF(at + pitch);
    // The ring of neighbours falls into four pairs in two ways.
    const Words a0 = e | ne, a1 = n | nw, a2 = w | sw, a3 = s | se;
    const Words b0 = ne | n, b1 = nw | w, b2 = sw | s, b3 = se | e;
    const Words c0 = ~e & b0, c1 = ~n & b1, c2 = ~w & b2, c3 = ~s & b3;
    const Words one_piece = (c0 | c1 | c2 | c3) & ~two_or_more(c0, c1, c2, c3);
    const Words no_end = two_or_more(a0, a1, a2, a3) & two_or_more(b0, b1, b2, b3);
    const Words enclosed = a0 & a1 & a2 & a3 & b0 & b1 & b2 & b3;
    const Words spared = first_half ? (b0 | ~se) & e : (b2 | ~nw) & w;
    return one_piece & no_end & ~enclosed & ~spared;
}

// Passes count from 1.
__kernel void thin(__global u32 *dst, __global const u32 *src, int pitch, __global u32 *stamps,
                   int words, int height, int pass)
{
    FOR_EACH_ROW(y, height) {
        if (max(PEEK(stamps + y), max(PEEK(stamps + y + 1), PEEK(stamps + y + 2))) + 2 < pass)
            continue;
        Words changes = 0;
        FOR_EACH_STEP(x, words, WORDS_AT_ONCE) {
            __global const u32 *at = PLANE_ROW(src, y, pitch) + x;
            const Words here = WORDS_AT(at);
            const Words removed = ANY(here) ? here & removable(at, pitch, pass % 2) : here;
            WORDS_AT(PLANE_ROW(dst, y, pitch) + x) = here ^ removed;
            changes |= removed;
        }
        if (ANY(changes))
            POKE(stamps + y + 1, pass);
    }
}
