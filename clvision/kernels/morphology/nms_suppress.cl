// Non-maximum suppression, from the highest values in the two halves of the window.

#include "morphology/nms.inc"

#if MASKED
INLINE VEC(T) STAGE(VEC(T) value, VEC(T) before, VEC(T) after, VEC(T4) mask)
{
    return CONVERT(MASK(T), mask != (T4)0) ? value : UNLESS_BEATEN(value, before, after);
}
#else
INLINE VEC(T) STAGE(VEC(T) value, VEC(T) before, VEC(T) after)
{
    return UNLESS_BEATEN(value, before, after);
}
#endif
