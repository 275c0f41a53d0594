// The image where the mask is not 0 (with INVERT, where it is), and another value elsewhere.

#include "arithmetic/fitted.h"

INLINE VEC(T) STAGE(VEC(T) image, VEC(T2) mask, VEC(T3) other)
{
    const VEC(MASK(T)) set = CONVERT(MASK(T), mask != (T2)0);
    return (INVERT ? ~set : set) ? image : NEAREST(T, T3, other);
}
