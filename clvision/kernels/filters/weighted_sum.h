// Sums under weights that are known at build time, for lib/stencil.h.

#ifndef PAIRED_SUM

typedef VEC(T) Taps;
typedef VEC(SUM) Sums;
typedef SUM Weight;

INLINE Sums terms_of(Taps taps) { return CONVERT(SUM, taps); }
INLINE VEC(SUM) totals_of(Sums sums) { return sums; }

#else

// Where a GPU's sums of bytes fit in 16 bits, two share a word, and PAIRED_SUM is their type.
#include "lib/pairs.h"
#define STENCIL_PAIR summable_pair
typedef Pairs Taps, Sums;
typedef uint Weight;

INLINE Sums terms_of(Taps taps) { return taps; }

INLINE VEC(SUM) totals_of(Sums sums)
{
    const JOIN(int, PAIRS) both = JOIN(as_int, PAIRS)(sums);
#if IS_SIGNED(PAIRED_SUM)
    // A negative sum has borrowed from the one above it.
    return (VEC(SUM))(JOIN(as_int, PAIRS)(sums << 16) >> 16, (both + 0x8000) >> 16);
#else
    return (VEC(SUM))(both & 0xFFFF, JOIN(as_int, PAIRS)(sums >> 16));
#endif
}

#endif

#define LARGEST_RADIUS 3

// Of 2 × radius + 1 terms. The weights are symmetric or antisymmetric, so a pair of terms costs one
// product. A weight of 0 costs nothing, and hides a NaN.
INLINE Sums weighted_sum(const Sums *terms, const int *weights, int radius)
{
    Sums total = (Sums)((Weight)0);
    UNROLL for (int near = 0; near <= LARGEST_RADIUS; near++) {
        const int far = 2 * radius - near;
        if (near > radius || weights[near] == 0)
            continue;
        Sums pair = terms[near];
        if (far != near)
            pair = weights[far] == weights[near] ? pair + terms[far] : pair - terms[far];
        total += pair * (Weight)weights[near];
    }
    return total;
}

// The weighted sum of one row of the window.
INLINE Sums sum_across(const Taps *taps, const int *weights)
{
    Sums terms[2 * RADIUS_X + 1];
    UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
        terms[x] = terms_of(taps[x]);
    return weighted_sum(terms, weights, RADIUS_X);
}
