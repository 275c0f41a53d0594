// Derivatives across and down, for lib/stencil.h. Each is the weights DERIVE along its own axis and
// SMOOTH along the other. A kernel that uses only one pays for only one.

#include "filters/weighted_sum.h"

typedef struct {
    Sums derived, smoothed;
} RowResult;

INLINE RowResult across(const Taps *taps)
{
    const int derive[] = {DERIVE}, smooth[] = {SMOOTH};
    const RowResult row = {sum_across(taps, derive), sum_across(taps, smooth)};
    return row;
}

INLINE VEC(SUM) derivative_x(const RowResult *rows)
{
    const int smooth[] = {SMOOTH};
    Sums column[2 * RADIUS_Y + 1];
    UNROLL for (int y = 0; y <= 2 * RADIUS_Y; y++)
        column[y] = rows[y].derived;
    return totals_of(weighted_sum(column, smooth, RADIUS_Y));
}

INLINE VEC(SUM) derivative_y(const RowResult *rows)
{
    const int derive[] = {DERIVE};
    Sums column[2 * RADIUS_Y + 1];
    UNROLL for (int y = 0; y <= 2 * RADIUS_Y; y++)
        column[y] = rows[y].smoothed;
    return totals_of(weighted_sum(column, derive, RADIUS_Y));
}
