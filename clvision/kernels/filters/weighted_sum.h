// Sums under weights that are known at build time, for lib/stencil.h. Those of 0 cost nothing, and
// hide a NaN. Where a GPU's sums of bytes fit in 16 bits, the host defines PAIRED_SUM as their type.

#ifdef PAIRED_SUM

#include "lib/pairs.h"
#define STENCIL_PAIR summable_pair
typedef Pairs Taps, Sums;
typedef uint Weight;
#define TERMS(taps) (taps)

// A negative sum has borrowed from the one above it.
INLINE VEC(SUM) totals_of(Sums sums)
{
    const JOIN(int, PAIRS) both = JOIN(as_int, PAIRS)(sums);
#if IS_SIGNED(PAIRED_SUM)
    return (VEC(SUM))(JOIN(as_int, PAIRS)(sums << 16) >> 16, (both + 0x8000) >> 16);
#else
    return (VEC(SUM))(both & 0xFFFF, JOIN(as_int, PAIRS)(sums >> 16));
#endif
}

#else

typedef VEC(T) Taps;
typedef VEC(SUM) Sums;
typedef SUM Weight;
#define TERMS(taps) CONVERT(SUM, taps)
#define totals_of(sums) (sums)

#endif

// WEIGH(total, term, 1, 2, 1) declares `total`; `term` is an expression of Sums in the index `n`.
#define WEIGH(total, term, ...)                                                                   \
    Sums total = (Sums)((Weight)0);                                                               \
    {                                                                                             \
        const int weights[] = {__VA_ARGS__}, last = sizeof weights / sizeof(int) - 1;             \
        UNROLL for (int near = 0; 2 * near <= last; near++) {                                     \
            const int far = last - near, weight = weights[near];                                  \
            if (weight == 0)                                                                      \
                continue;                                                                         \
            int n = near;                                                                         \
            Sums both = term;                                                                     \
            n = far;                                                                              \
            /* The weights are symmetric, or antisymmetric. */                                    \
            if (far != near)                                                                      \
                both = weights[far] == weight ? both + (term) : both - (term);                    \
            total += both * (Weight)weight;                                                       \
        }                                                                                         \
    }
