// The arithmetic of a separable filter, along either axis. Both sets of weights have an odd length.
//
// Taps are taken in pairs from the centre outwards, in the same order on every device. With
// SYMMETRIC a pair costs one product; with ANCHORED the weights add up to 1 (see anchor.h).
// With FRACTION_BITS, bytes get that many more and weights are 65536ths: only the upper half of
// each product is kept, so that a CPU does all in 16 bits.

#include "filters/anchor.h"
#include "lib/rounding.h"

INLINE VEC(SUM) widened(VEC(T) samples)
{
#if IS_FLOAT(SUM)
    return WIDENED(samples);
#else
    return CONVERT(SUM, samples) * (SUM)(1 << FRACTION_BITS);
#endif
}

typedef __global const SUM *Weights; // points at the centre's

typedef struct {
    VEC(SUM) two_anchors, sum;
} Total;

INLINE VEC(SUM) plus_product(VEC(SUM) sum, VEC(SUM) value, SUM weight)
{
#if FRACTION_BITS && ON_CPU
    return sum + multiply_high(value, SPLAT(u16, weight));
#elif FRACTION_BITS
    int sums[LANES], values[LANES];
    TO_LANES(SUM, sums, sum), TO_LANES(SUM, values, value);
    UNROLL for (int lane = 0; lane < LANES; lane++)
        sums[lane] = add_high_product(sums[lane], values[lane], weight);
    return FROM_LANES(SUM, sums);
#else
    return sum + value * weight;
#endif
}

INLINE Total begin(VEC(SUM) centre, Weights weights)
{
#if ANCHORED
    const VEC(SUM) anchor = IS_FLOAT(T) ? anchor_of(centre) : centre;
    const Total total = {anchor + anchor, (centre - anchor) * weights[0]};
#elif FRACTION_BITS
    // A weight of 1 would not fit, so the centre counts as a pair too.
    const Total total = {SPLAT(SUM, 0), plus_product(SPLAT(SUM, 0), centre + centre, weights[0])};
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
        total->sum = plus_product(total->sum, before + after, weights[distance]);
    else
        total->sum += before * weights[-distance] + after * weights[distance];
}

INLINE VEC(SUM) end(Total total)
{
    return ANCHORED ? total.two_anchors / (SUM)2 + total.sum : total.sum;
}
