// Canny's second pass: 1 for a gradient above `low` that is a peak along its own direction, and 2
// if it is above `high` too. Of two equals side by side or one above the other, the first is kept.
//
// Build options: T, CHANNELS, OUT, RADIUS_X, RADIUS_Y.

#include "gradients/edge.h"

typedef struct {
    T low, high;
} Thresholds;
#define STENCIL_PARAMETERS Thresholds

typedef struct {
    VEC(T) left, centre, right;
} RowResult;

INLINE RowResult across(const VEC(T) *taps)
{
    const RowResult row = {taps[0], taps[1], taps[2]};
    return row;
}

INLINE VEC(OUT) down(const RowResult *rows, Thresholds thresholds)
{
    const T low = thresholds.low, high = thresholds.high;
    const VEC(T) direction = rows[1].centre & (T)DIRECTION_BITS, strength = rows[1].centre - direction;
    // With a whole step taken off, "above" means "no less than".
#define RIVAL(first, second, step) MAX(T, first, second - (T)(step))
    const VEC(T) straight = direction == (T)ACROSS ? RIVAL(rows[1].left, rows[1].right, 4)
                                                   : RIVAL(rows[0].centre, rows[2].centre, 4);
    const VEC(T) slanted = direction == (T)DOWN_RIGHT ? RIVAL(rows[0].left, rows[2].right, 0)
                                                      : RIVAL(rows[0].right, rows[2].left, 0);
    const VEC(T) rival =
        MAX(T, (direction == (T)ACROSS) | (direction == (T)DOWN) ? straight : slanted, SPLAT(T, low));
    return CONVERT(OUT, (strength > rival) & ((T)1 - (strength > high)));
}

#include "lib/stencil.h"
