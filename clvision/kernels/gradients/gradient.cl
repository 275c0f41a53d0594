// One derivative, the sum of both (the Laplacian, from second derivatives), or their length.
//
// Build options: T, CHANNELS, OUT, DERIVE, PAIRED_SUM, PARTS_FIT_S16, RADIUS_X, RADIUS_Y, RESULT,
// SMOOTH, SUM.

#include "gradients/derivatives.h"

#define LENGTH length_of
#include "gradients/length.inc"

#define RESULT_x 1
#define RESULT_y 2
#define RESULT_sum 3
#define RESULT_length 4

INLINE VEC(OUT) down(const RowResult *rows)
{
    const VEC(SUM) x = derivative_x(rows), y = derivative_y(rows);
    if (RESULT == RESULT_length)
        return length_of(x, y);
    const VEC(SUM) value = RESULT == RESULT_x ? x : RESULT == RESULT_y ? y : x + y;
#if IS_FLOAT(SUM)
    return ROUND_TO(OUT, value, false);
#else
    return SATURATE(OUT, SUM, value);
#endif
}

#include "lib/stencil.h"
