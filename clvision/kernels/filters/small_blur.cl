// Box and Gaussian blurs of up to 5×5. ACROSS and DOWN are lists of whole weights.

#include "filters/anchor.h"
#include "filters/scale.h"
#include "filters/weigh.h"

#define STENCIL_PARAMETERS SCALE_PARAMETERS
#define STENCIL_ARGUMENTS SCALE_ARGUMENTS

#if IS_FLOAT(SUM)

typedef struct {
    VEC(f32) anchor, differences;
} RowResult;

INLINE RowResult across(const VEC(T) *taps SCALE_PARAMETERS)
{
    const VEC(f32) anchor = anchor_of(taps[RADIUS_X]);
    WEIGH(differences, taps[n] - anchor, ACROSS)
    const RowResult row = {anchor, differences};
    return row;
}

INLINE VEC(OUT) down(const RowResult *rows SCALE_PARAMETERS)
{
    const VEC(f32) anchor = rows[RADIUS_Y].anchor;
    WEIGH(row_weight, SPLAT(f32, 1), ACROSS)
    WEIGH(differences, rows[n].differences + (rows[n].anchor - anchor) * row_weight, DOWN)
    return anchor + scaled(differences SCALE_ARGUMENTS);
}

#else

typedef Sums RowResult;

INLINE RowResult across(const Taps *taps SCALE_PARAMETERS)
{
    WEIGH(sum, TERMS(taps[n]), ACROSS)
    return sum;
}

INLINE VEC(OUT) down(const RowResult *rows SCALE_PARAMETERS)
{
    WEIGH(sum, rows[n], DOWN)
    return scaled(totals_of(sum) SCALE_ARGUMENTS);
}

#endif

#include "lib/stencil.h"
