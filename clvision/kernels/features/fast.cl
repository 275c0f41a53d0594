// Marks FAST-9 corners and writes their scores; a vector without a corner writes nothing. A score
// is the strength + 1: the largest margin by which nine neighbouring pixels of the ring all lie on
// one side of the centre.
//
// That margin is a maximum of minima, so a vector needs no branch for each pixel. Most vectors
// never get that far: any arc of nine holds one of each opposite pair, so two pairs, and then two
// more, rule out each side. BITS is the unsigned type of T's size.

#include "features/any.h"
#include "lib/compact.h"

#define RADIUS 3
#define SIGN (IS_SIGNED(T) ? 1 << (8 * BYTES(T) - 1) : 0)
typedef VEC(BITS) Pixels;

// The vector `dx` to the right of x. Lanes whose ring leaves the row may get anything.
INLINE Pixels tap(__global const BITS *row, int x, int dx, int width, bool readable)
{
#if ON_CPU
    const Pixels pixels = readable ? LOAD_AT(BITS, row + x + dx)
                                   : LOAD_BORDERED(BITS, row, x + dx, width, 1, (Border)(0));
#else
    // Aligned vectors only; the compiler loads each once for all the taps that need it.
    __global const WORDS(BITS) *vectors = (__global const WORDS(BITS) *)row;
    BITS lanes[3 * LANES];
    TO_LANES(BITS, lanes, REINTERPRET(BITS, vectors[max(x / LANES - 1, 0)]));
    TO_LANES(BITS, lanes + LANES, REINTERPRET(BITS, vectors[x / LANES]));
    TO_LANES(BITS, lanes + 2 * LANES, REINTERPRET(BITS, vectors[min(x + LANES, width - 1) / LANES]));
    const Pixels pixels = FROM_LANES(BITS, lanes + LANES + dx);
#endif
    return pixels ^ (BITS)SIGN;
}

// The `outer` extreme, over all arcs of nine, of each arc's `inner` extreme. Two neighbouring arcs
// share eight pixels, and those are built from pairs and fours.
#define BEST_ARC(best, ring, inner, outer)                                                        \
    {                                                                                             \
        Pixels two[8], four[8];                                                                   \
        UNROLL for (int n = 0; n < 8; n++)                                                        \
            two[n] = inner(BITS, ring[2 * n + 1], ring[(2 * n + 2) % 16]);                        \
        UNROLL for (int n = 0; n < 8; n++)                                                        \
            four[n] = inner(BITS, two[n], two[(n + 1) % 8]);                                      \
        UNROLL for (int n = 0; n < 8; n++) {                                                      \
            const Pixels eight = inner(BITS, four[n], four[(n + 2) % 8]);                         \
            const Pixels ninth = outer(BITS, ring[2 * n], ring[(2 * n + 9) % 16]);                \
            best = outer(BITS, best, inner(BITS, eight, ninth));                                  \
        }                                                                                         \
    }

#define TAP(dx, dy) tap(ROW(BITS, src, y + (dy)), x, dx, src.width, readable)
#define OPPOSITE(n, dx, dy) ring[n] = TAP(dx, dy), ring[n + 8] = TAP(-(dx), -(dy))
#define NARROW(n)                                                                                 \
    brightest = MIN(BITS, brightest, MAX(BITS, ring[n], ring[n + 8])),                            \
    darkest = MAX(BITS, darkest, MIN(BITS, ring[n], ring[n + 8]))
#define POSSIBLE ANY((brightest > upper) | (darkest < lower))

INLINE void test(View marks, View scores, View src, int x, int y, BITS threshold,
                 BITS headroom, bool readable)
{
    const Pixels centre = TAP(0, 0);
    const Pixels upper = MIN(BITS, centre, SPLAT(BITS, headroom)) + threshold;
    const Pixels lower = MAX(BITS, centre, SPLAT(BITS, threshold)) + (BITS)(headroom + 1);
    Pixels ring[16], brightest = SPLAT(BITS, HIGHEST(BITS)), darkest = SPLAT(BITS, 0);
    OPPOSITE(0, 0, -3), OPPOSITE(4, 3, 0);
    NARROW(0), NARROW(4);
    if (LIKELY(!POSSIBLE))
        return;
    OPPOSITE(2, 2, -2), OPPOSITE(6, 2, 2);
    NARROW(2), NARROW(6);
    if (!POSSIBLE)
        return;

    OPPOSITE(1, 1, -3), OPPOSITE(3, 3, -1), OPPOSITE(5, 3, 1), OPPOSITE(7, 1, 3);
    brightest = darkest = centre;
    BEST_ARC(brightest, ring, MIN, MAX)
    BEST_ARC(darkest, ring, MAX, MIN)
    const Pixels margin = MAX(BITS, brightest - centre, centre - darkest);
    const int before = max(RADIUS - x, 0), count = clamp(src.width - RADIUS - x, 0, LANES);
    const uint corners = LANE_BITS(margin > threshold) & (uint)((1ul << count) - 1) & ~0u << before;
    if (corners) {
        STORE(BITS, ROW(BITS, scores, y), x, src.width, margin);
        add_marks(marks, x, y, corners);
    }
}

// `headroom` is the highest value less the threshold. It comes from the host, or the compiler would
// see a saturating subtraction, which Oclgrind cannot run.
__kernel void mark_corners(VIEW_ARG(corners), VIEW_ARG(result), VIEW_ARG(image), BITS threshold,
                           BITS headroom)
{
    const View marks = VIEW(corners), scores = VIEW(result), src = VIEW(image);
    for (int y = FIRST_ROW + RADIUS; y < min(FIRST_ROW + RADIUS + ROWS, src.height - RADIUS); y++) {
        // A load that overhangs a row stays inside the buffer if there is a long row on each side.
        const bool readable = y > RADIUS && y < src.height - 1 - RADIUS &&
                              abs(src.stride_y) >= (LANES + RADIUS) * BYTES(T);
        if (!ON_CPU || LIKELY(readable)) {
            FOR_EACH_VECTOR(x, src.width)
                test(marks, scores, src, x, y, threshold, headroom, true);
        } else {
            FOR_EACH_VECTOR(x, src.width)
                test(marks, scores, src, x, y, threshold, headroom, false);
        }
    }
}
