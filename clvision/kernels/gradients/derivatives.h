// Derivatives across and down, for lib/stencil.h. Each is the weights DERIVE along its own axis and
// SMOOTH along the other. A kernel that uses only one pays for only one.

#include "filters/weigh.h"

typedef struct {
    Sums derived, smoothed;
} RowResult;

INLINE RowResult across(const Taps *taps)
{
    WEIGH(derived, TERMS(taps[n]), DERIVE)
    WEIGH(smoothed, TERMS(taps[n]), SMOOTH)
    const RowResult row = {derived, smoothed};
    return row;
}

INLINE VEC(SUM) slope_x(const RowResult *rows)
{
    WEIGH(slope, rows[n].derived, SMOOTH)
    return totals_of(slope);
}

INLINE VEC(SUM) slope_y(const RowResult *rows)
{
    WEIGH(slope, rows[n].smoothed, DERIVE)
    return totals_of(slope);
}
