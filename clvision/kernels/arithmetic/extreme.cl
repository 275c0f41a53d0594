// The EXTREME (MIN or MAX) of two samples. Rounding and saturating keep their order, so each is
// brought to the result's type first.

#include "arithmetic/fitted.h"

INLINE VEC(OUT) STAGE(VEC(T) a, VEC(T2) b)
{
    VEC(OUT) first = NEAREST(OUT, T, a), second = NEAREST(OUT, T2, b);
    // An integer type has no NaN left for EXTREME to pass over.
#if IS_FLOAT(T) && !IS_FLOAT(OUT)
    first = CONVERT(MASK(OUT), a != a) ? second : first;
#endif
#if IS_FLOAT(T2) && !IS_FLOAT(OUT)
    second = CONVERT(MASK(OUT), b != b) ? first : second;
#endif
    return EXTREME(OUT, first, second);
}
