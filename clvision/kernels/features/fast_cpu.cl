// Marks FAST-9 corners and writes their scores, a vector at a time. A vector without a corner
// writes nothing, so the image is read once and little else moves. BITS is T without its sign.
//
// Build options: T, BITS.

#include "lib/any.h"
#include "lib/compact.h"

typedef VEC(BITS) Pixels;
#define LARGER(a, b) MAX(BITS, a, b)
#define SMALLER(a, b) MIN(BITS, a, b)
#include "features/fast.h"

RARELY_CALLED void load_carefully(Pixels *pixels, __global const BITS *row, int x, int width)
{
    *pixels = LOAD_BORDERED(BITS, row, x, width, 1, (Border)(BORDER_REPLICATE));
}

// Lanes whose ring leaves the row may get anything.
INLINE Pixels tap(__global const BITS *row, int x, int width, bool readable)
{
    Pixels pixels;
    if (readable)
        pixels = LOAD_AT(BITS, row + x);
    else
        load_carefully(&pixels, row, x, width);
    return pixels ^ (BITS)LOWEST(T);
}

#define TAP(dx, dy) tap(ROW(BITS, src, y + (dy)), x + (dx), src.width, readable)

INLINE void test_row(View marks, View scores, View src, int y, BITS threshold, BITS headroom,
                     bool readable)
{
    FOR_EACH_VECTOR(x, src.width) {
        const Pixels centre = TAP(0, 0);
        const Pixels upper = SMALLER(centre, SPLAT(BITS, headroom)) + threshold;
        const Pixels lower = LARGER(centre, SPLAT(BITS, threshold)) + (BITS)(headroom + 1);
        Pixels ring[16];
        READ_AXES;
        const Pixels bright = BRIGHT_BOUND(0), dark = DARK_BOUND(0);
        if (LIKELY(!ANY((bright > upper) | (dark < lower))))
            continue;
        READ_DIAGONALS;
        if (!ANY((SMALLER(bright, BRIGHT_BOUND(2)) > upper) | (LARGER(dark, DARK_BOUND(2)) < lower)))
            continue;
        READ_REST;
        const Pixels score = score_of(ring, centre);
        const uint corners = LANE_BITS(score > threshold) & lanes_with_ring(x, src.width);
        if (corners) {
            STORE(BITS, ROW(BITS, scores, y), x, src.width, score);
            STORE_MARKS(marks, x, y, corners);
        }
    }
}

// `headroom` is the highest value less the threshold. It comes from the host, or the compiler would
// see a saturating subtraction, which Oclgrind cannot run.
__kernel void mark_corners(VIEW_ARG(corners), VIEW_ARG(result), VIEW_ARG(image), BITS threshold,
                           BITS headroom)
{
    const View marks = VIEW(corners), scores = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, src.height) {
        __global uint *words = ROW(uint, marks, y);
        for (int word = 0; word < marks.width; word++)
            words[word] = 0;
        // A load that overhangs a row stays inside the buffer if there is a long row on each side.
        if (y > RADIUS && y < src.height - 1 - RADIUS &&
            abs(src.stride_y) >= (LANES + RADIUS) * BYTES(T))
            test_row(marks, scores, src, y, threshold, headroom, true);
        else if (y >= RADIUS && y < src.height - RADIUS)
            test_row(marks, scores, src, y, threshold, headroom, false);
    }
}
