// A separable filter in one pass: ROWS rows are summed down into lines that stay in the cache (or
// in local memory), and those are summed across. Both sets of weights have an odd length.
//
// Taps are taken in pairs from the centre outwards, in the same order on every device. With
// SYMMETRIC a pair costs one product; with ANCHORED the weights add up to 1 (see anchor.h).
// With FRACTION_BITS, bytes get that many more and weights are 65536ths: only the upper half of
// each product is kept, so that a CPU does all in 16 bits.

#include "filters/anchor.h"
#include "filters/columns.h"
#include "filters/scale.h"

typedef __global const SUM *Weights; // points at the centre's

typedef struct {
    VEC(SUM) two_anchors, sum;
} Total;

INLINE VEC(SUM) times(VEC(SUM) value, SUM weight)
{
#if FRACTION_BITS && ON_CPU && defined(__AVX2__)
    return as_ushort16(__builtin_ia32_pmulhuw256(as_short16(value), as_short16(SPLAT(u16, weight))));
#elif FRACTION_BITS
    return CONVERT(SUM, CONVERT(u32, value) * (u32)weight >> 16);
#else
    return value * weight;
#endif
}

INLINE Total begin(VEC(SUM) centre, Weights weights)
{
#if ANCHORED
    const VEC(SUM) anchor = IS_FLOAT(T) ? anchor_of(centre) : centre;
    const Total total = {anchor + anchor, (centre - anchor) * weights[0]};
#elif FRACTION_BITS
    // A weight of 1 would not fit, so the centre counts as a pair too.
    const Total total = {SPLAT(SUM, 0), times(centre + centre, weights[0])};
#else
    const Total total = {SPLAT(SUM, 0), centre * weights[0]};
#endif
    return total;
}

INLINE void add_pair(Total *total, VEC(SUM) before, VEC(SUM) after, Weights weights, int distance)
{
    if (ANCHORED)
        total->sum += (before + after - total->two_anchors) * weights[distance];
    else if (SYMMETRIC)
        total->sum += times(before + after, weights[distance]);
    else
        total->sum += before * weights[-distance] + after * weights[distance];
}

INLINE VEC(SUM) end(Total total)
{
    return ANCHORED ? total.two_anchors / (SUM)2 + total.sum : total.sum;
}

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
