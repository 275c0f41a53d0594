// Box and Gaussian blurs of up to 5×5. ACROSS and DOWN are lists of integer weights.
//
// Build options: T, CHANNELS, OUT, ACROSS, DIVISION, DIVISOR, DOWN, FITS, PAIRED_SUM, RADIUS_X,
// RADIUS_Y, SUM.

#include "filters/anchor.h"
#include "filters/scale.h"
#include "filters/weighted_sum.h"

#define STENCIL_PARAMETERS Scale

#if !IS_FLOAT(SUM)

typedef Sums RowResult;

INLINE RowResult across(const Taps *taps)
{
    const int weights[] = {ACROSS};
    return sum_across(taps, weights);
}

INLINE VEC(OUT) down(const RowResult *rows, Scale scale)
{
    const int weights[] = {DOWN};
    return scaled(totals_of(weighted_sum(rows, weights, RADIUS_Y)), scale);
}

#else

// Floats are added as differences from an anchor, so that a flat image stays flat.
typedef struct {
    VEC(f32) anchor, differences;
} RowResult;

INLINE RowResult across(const VEC(f32) *taps)
{
    const int weights[] = {ACROSS};
    const VEC(f32) anchor = anchor_of(taps[RADIUS_X]);
    VEC(f32) differences[2 * RADIUS_X + 1];
    UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
        differences[x] = taps[x] - anchor;
    const RowResult row = {anchor, weighted_sum(differences, weights, RADIUS_X)};
    return row;
}

INLINE VEC(OUT) down(const RowResult *rows, Scale scale)
{
    const int row_weights[] = {ACROSS}, weights[] = {DOWN};
    float row_total = 0;
    UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
        row_total += row_weights[x];
    const VEC(f32) anchor = rows[RADIUS_Y].anchor;
    VEC(f32) differences[2 * RADIUS_Y + 1];
    UNROLL for (int y = 0; y <= 2 * RADIUS_Y; y++)
        differences[y] = rows[y].differences + (rows[y].anchor - anchor) * row_total;
    return anchor + scaled(weighted_sum(differences, weights, RADIUS_Y), scale);
}

#endif

#include "lib/stencil.h"
