// Non-maximum suppression in a window of up to 5×5, in one pass.
//
// Build options: T, CHANNELS, OUT, RADIUS_X, RADIUS_Y.

#define LARGEST 1
#include "morphology/extreme.h"
#include "morphology/nms.inc"

typedef struct {
    VEC(T) left, middle, right, all;
} RowResult;

INLINE RowResult across(const VEC(T) *taps)
{
    RowResult row = {RADIUS_X ? taps[0] : NEUTRAL, taps[RADIUS_X], NEUTRAL, NEUTRAL};
    row.right = RADIUS_X ? taps[2 * RADIUS_X] : NEUTRAL;
    UNROLL for (int x = 1; x < RADIUS_X; x++) {
        row.left = EXTREME(row.left, taps[x]);
        row.right = EXTREME(row.right, taps[RADIUS_X + x]);
    }
    row.all = EXTREME(EXTREME(row.left, row.right), row.middle);
    return row;
}

INLINE VEC(T) down(const RowResult *rows)
{
    VEC(T) before = rows[RADIUS_Y].left, after = rows[RADIUS_Y].right;
    UNROLL for (int y = 1; y <= RADIUS_Y; y++) {
        before = EXTREME(before, rows[RADIUS_Y - y].all);
        after = EXTREME(after, rows[RADIUS_Y + y].all);
    }
    return UNLESS_BEATEN(rows[RADIUS_Y].middle, before, after);
}

#include "lib/stencil.h"
