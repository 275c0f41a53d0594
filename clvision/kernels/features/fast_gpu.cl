// Marks FAST-9 corners and writes their scores. A work-item puts a vector of pixels to the first
// test, from aligned loads, and then takes the few that pass one by one, from the cache. Whole rings
// for a vector would take three times the registers, and so leave too few loads in flight.
//
// Build options: T, BITS.

#include "lib/compact.h"
#include "lib/words.h"

typedef int Pixels;
#define LARGER(a, b) max(a, b)
#define SMALLER(a, b) min(a, b)
#include "features/fast.h"

#define POSSIBLE(bright, dark) (max((bright) - centre, centre - (dark)) > threshold)

INLINE uint candidates(View src, int x, int y, int threshold)
{
    __global const T *row = ROW(T, src, y);
    uint above[VECTOR_WORDS], below[VECTOR_WORDS], level[3 * VECTOR_WORDS];
    load_words(above, ROW(T, src, y - RADIUS) + x);
    load_words(below, ROW(T, src, y + RADIUS) + x);
    load_words(level, row + max(x - LANES, 0));
    load_words(level + VECTOR_WORDS, row + x);
    load_words(level + 2 * VECTOR_WORDS, row + (x + LANES < src.width ? x + LANES : x));
#define TAP(dx, dy) get_sample((dy) < 0 ? above : (dy) ? below : level, ((dy) ? 0 : LANES) + lane + (dx))
    uint bits = 0;
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        const int centre = TAP(0, 0);
        int ring[16];
        READ_AXES;
        bits |= POSSIBLE(BRIGHT_BOUND(0), DARK_BOUND(0)) ? 1u << lane : 0;
    }
#undef TAP
    return bits & lanes_with_ring(x, src.width);
}

// Its score, or 0 if it cannot be above the threshold.
INLINE int score_at(View src, int x, int y, int threshold)
{
#define TAP(dx, dy) ROW(T, src, y + (dy))[x + (dx)]
    const int centre = TAP(0, 0);
    int ring[16];
    READ_DIAGONALS;
    if (!POSSIBLE(BRIGHT_BOUND(2), DARK_BOUND(2)))
        return 0;
    READ_AXES, READ_REST;
    return score_of(ring, centre);
}

__kernel void mark_corners(VIEW_ARG(corners), VIEW_ARG(result), VIEW_ARG(image), BITS threshold)
{
    const View marks = VIEW(corners), scores = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, src.height) FOR_EACH_VECTOR(x, src.width) {
        const bool has_rings = y >= RADIUS && y < src.height - RADIUS;
        uint found = 0;
        for (uint left = has_rings ? candidates(src, x, y, threshold) : 0; left; left &= left - 1) {
            const int lane = 31 - clz(left & -left), score = score_at(src, x + lane, y, threshold);
            if (score > threshold) {
                ROW(BITS, scores, y)[x + lane] = score;
                found |= 1u << lane;
            }
        }
        STORE_MARKS(marks, x, y, found);
    }
}
