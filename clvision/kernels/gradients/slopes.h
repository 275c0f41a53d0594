// Derivatives across and down, for lib/stencil.h. Each is the weights DERIVE along its own axis and
// SMOOTH along the other. A kernel that uses only one pays for only one.

#include "filters/weigh.h"

typedef struct {
    VEC(SUM) derived, smoothed;
} RowResult;

INLINE RowResult across(const VEC(T) *taps)
{
    WEIGH(derived, CONVERT(SUM, taps[n]), DERIVE)
    WEIGH(smoothed, CONVERT(SUM, taps[n]), SMOOTH)
    const RowResult row = {derived, smoothed};
    return row;
}

INLINE VEC(SUM) slope_x(const RowResult *rows)
{
    WEIGH(slope, rows[n].derived, SMOOTH)
    return slope;
}

INLINE VEC(SUM) slope_y(const RowResult *rows)
{
    WEIGH(slope, rows[n].smoothed, DERIVE)
    return slope;
}
