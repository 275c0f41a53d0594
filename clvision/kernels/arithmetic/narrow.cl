// (term × weight + b × other_weight + offset) / divisor, rounded down, in the narrowest lanes that
// hold the numerator: WORK. It is summed in RING, WORK's unsigned twin, where parts may overflow.
// The divisor is 2^shift or, with RECIPROCAL, one that the host has found a multiplier for.

#include "arithmetic/operands.inc"

#if BYTES(WORK) == 2
#define DOUBLE_RING u32
#else
#define DOUBLE_RING u64
#endif

INLINE VEC(OUT) STAGE(OPERANDS, VEC(RING) weight, VEC(RING) other_weight, VEC(RING) offset,
                      VEC(RING) negative_extra, RING reciprocal, int shift)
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
#if RECIPROCAL
    // For negative n, n / d rounded down is ~(~n / d).
    const VEC(WORK) sign = IS_SIGNED(WORK) ? value >> (WORK)(8 * BYTES(WORK) - 1) : SPLAT(WORK, 0);
    const VEC(DOUBLE_RING) product = CONVERT(DOUBLE_RING, REINTERPRET(RING, value ^ sign)) *
                                     CONVERT(DOUBLE_RING, SPLAT(RING, reciprocal));
    value = CONVERT(WORK, product >> 8 * BYTES(WORK)) ^ sign;
#endif
#if SHIFTS
    value >>= (WORK)shift;
#endif
    return FITTED(WORK, value);
}
