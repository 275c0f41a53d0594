// (term × weight + b × other_weight + offset) / divisor, rounded down, in the narrowest lanes that
// hold the numerator: WORK. It is summed in RING, WORK's unsigned twin, where parts may overflow.
// The divisor is 2^shift or, with DIVIDES, any. `by` is then a reciprocal that the host has found
// to be exact, or in 64 bits the divisor itself.

#include "arithmetic/operands.inc"

// With a reciprocal, the quotient is the upper half of the product.
INLINE VEC(RING) LOCAL(divided)(VEC(RING) value, RING by)
{
#if ON_CPU && BYTES(RING) == 2 && LANES == 32
    // Left to itself, the compiler widens the factor once and then pays for that in the loop.
    return (VEC(RING))(multiply_high(value.lo, (ushort16)by), multiply_high(value.hi, (ushort16)by));
#elif BYTES(RING) <= 2
    return CONVERT(RING, CONVERT(u32, value) * (u32)by >> 16);
#elif BYTES(RING) == 4
    return CONVERT(RING, CONVERT(u64, value) * (u64)by >> 32);
#else
    return value / by;
#endif
}

INLINE VEC(OUT) STAGE(OPERANDS, VEC(RING) weight, VEC(RING) other_weight, VEC(RING) offset,
                      VEC(RING) negative_extra, RING by, int shift)
{
    VEC(RING) sum = TERM_OF(CONVERT(RING, a), CONVERT(RING, SECOND));
    if (WEIGHTED)
        sum *= weight;
    if (TERM == TERM_MIX)
        sum += CONVERT(RING, SECOND) * other_weight;
    VEC(WORK) value = REINTERPRET(WORK, sum + offset);

#if ABSOLUTE
    value = MAX(WORK, value, REINTERPRET(WORK, negative_extra) - value);
#elif TOWARD_ZERO
    value = value < (WORK)0 ? value + REINTERPRET(WORK, negative_extra) : value;
#endif
#if DIVIDES
    // For negative n, n / d rounded down is ~(~n / d).
    const VEC(WORK) sign = IS_SIGNED(WORK) ? value >> (WORK)(8 * BYTES(WORK) - 1) : SPLAT(WORK, 0);
    value = REINTERPRET(WORK, LOCAL(divided)(REINTERPRET(RING, value ^ sign), by)) ^ sign;
#endif
#if SHIFTS
    value >>= (WORK)shift;
#endif
    return FITTED(WORK, value);
}
