// Operations whose operands and result have one integer type; OPERATION names one. Each is
// in the form that a CPU's compiler knows as one or two instructions.

#include "arithmetic/term.h"

#if BYTES(T) < 4
#define WIDER s32
#else
#define WIDER s64
#endif

INLINE VEC(T) LOCAL(add)(VEC(T) a, VEC(T) b)
{
#if !ON_CPU && BYTES(T) == 4
    return add_sat(a, b);
#elif !ON_CPU || IS_SIGNED(T)
    UNMERGED VEC(WIDER) sum = CONVERT(WIDER, a) + CONVERT(WIDER, b);
    return SATURATE(T, WIDER, sum);
#else
    UNMERGED VEC(T) sum = a + b;
    return sum < a ? SPLAT(T, HIGHEST(T)) : sum;
#endif
}

INLINE VEC(T) LOCAL(subtract)(VEC(T) a, VEC(T) b)
{
#if IS_SIGNED(T)
    UNMERGED VEC(WIDER) difference = CONVERT(WIDER, a) - CONVERT(WIDER, b);
    return SATURATE(T, WIDER, difference);
#else
    UNMERGED VEC(T) larger = MAX(T, a, b);
    return larger - b;
#endif
}

INLINE VEC(T) LOCAL(absdiff)(VEC(T) a, VEC(T) b)
{
    const VEC(T) larger = MAX(T, a, b), smaller = MIN(T, a, b);
    return IS_SIGNED(T) ? LOCAL(subtract)(larger, smaller) : larger - smaller;
}

INLINE VEC(T) LOCAL(and)(VEC(T) a, VEC(T) b) { return a & b; }
INLINE VEC(T) LOCAL(or)(VEC(T) a, VEC(T) b) { return a | b; }
INLINE VEC(T) LOCAL(xor)(VEC(T) a, VEC(T) b) { return a ^ b; }

INLINE VEC(T) STAGE(VEC(T) a, VEC(T) b)
{
    return OPERATION(a, b);
}
