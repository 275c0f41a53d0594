// The median of 3×3 samples of 8 or 16 bits, for a GPU that compares three pairs at once. With each
// row sorted, it is the middle one of the highest low, the middle middle and the lowest high.
//
// Build options: T, CHANNELS, OUT, RADIUS_X, RADIUS_Y.
#include "lib/pairs.h"

#define STENCIL_PAIR ordered_pair

INLINE uint lowest_of(uint a, uint b, uint c) { return min_halves(min_halves(a, b), c); }
INLINE uint highest_of(uint a, uint b, uint c) { return max_halves(max_halves(a, b), c); }

typedef struct {
    uint low[PAIRS], middle[PAIRS], high[PAIRS];
} RowResult;

// What is left when the other two are taken away. Whatever the halves carry comes out again.
INLINE uint middle_of(uint a, uint b, uint c)
{
    return a + b + c - lowest_of(a, b, c) - highest_of(a, b, c);
}

INLINE RowResult across(const Pairs *taps)
{
    RowResult row;
    uint a[PAIRS], b[PAIRS], c[PAIRS];
    TO_PAIRS(a, taps[0]), TO_PAIRS(b, taps[1]), TO_PAIRS(c, taps[2]);
    UNROLL for (int n = 0; n < PAIRS; n++) {
        row.low[n] = lowest_of(a[n], b[n], c[n]), row.high[n] = highest_of(a[n], b[n], c[n]);
        row.middle[n] = middle_of(a[n], b[n], c[n]);
    }
    return row;
}

#define DOWN(part) rows[0].part[n], rows[1].part[n], rows[2].part[n]

INLINE VEC(T) down(const RowResult *rows)
{
    uint medians[PAIRS];
    UNROLL for (int n = 0; n < PAIRS; n++)
        medians[n] = middle_of(highest_of(DOWN(low)), middle_of(DOWN(middle)), lowest_of(DOWN(high)));
    return unpaired(FROM_PAIRS(medians));
}

#include "lib/stencil.h"
