// A separable filter in one pass: ROWS rows are summed down into lines that stay in the cache (or
// in local memory), and those are summed across.
//
// Build options: T, CHANNELS, OUT, ANCHORED, DIVISION, DIVISOR, FITS, FRACTION_BITS, GROUP, MADE,
// RADIUS_X, SUM, SYMMETRIC.
#include "filters/columns.h"
#include "filters/scale.h"

// Two windows of ROWS rows slide apart, so each step loads two vectors for ROWS results.
INLINE void slide(Total *totals, VEC(SUM) *above, VEC(SUM) *below, View src, Columns x, int top,
                  Border border, Weights weights, int distance, bool inside)
{
    UNROLL for (int r = 1; r < ROWS; r++)
        above[ROWS - r] = above[ROWS - r - 1], below[r - 1] = below[r];
    above[0] = fetch(src, x, top - distance, border, inside);
    below[ROWS - 1] = fetch(src, x, top + ROWS - 1 + distance, border, inside);
    UNROLL for (int r = 0; r < ROWS; r++)
        add_pair(totals + r, above[r], below[r], weights, distance);
}

INLINE void sum_down(VEC(SUM) *sums, View src, Columns x, int top, Border border, Weights weights,
                     int radius, bool inside)
{
    VEC(SUM) above[ROWS], below[ROWS];
    Total totals[ROWS];
    UNROLL for (int r = 0; r < ROWS; r++) {
        above[r] = below[r] = fetch(src, x, top + r, border, inside);
        totals[r] = begin(above[r], weights);
    }
    // Four steps at a time spare a GPU moving the windows. At an edge they would cost registers.
    int distance = 1;
    _Pragma("unroll 1") while (inside && !ON_CPU && distance + 3 <= radius)
        UNROLL for (int n = 0; n < 4; n++)
            slide(totals, above, below, src, x, top, border, weights, distance++, inside);
    _Pragma("unroll 1") while (distance <= radius)
        slide(totals, above, below, src, x, top, border, weights, distance++, inside);
    UNROLL for (int r = 0; r < ROWS; r++)
        sums[r] = end(totals[r]);
}

#if ON_CPU
#include "filters/separable_cpu.h"
#else
#include "filters/separable_gpu.h"
#endif
