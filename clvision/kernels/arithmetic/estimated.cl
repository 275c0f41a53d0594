// The exact quotient for samples of up to 16 bits and any divisor, with no integer division.
// An f32 estimate, rounded, is the quotient or one more. The remainder tells which, and as it is
// small it comes out right in RING even where the numerator overflows there. With CERTAIN, the
// numbers are so small that the host could place the estimate to round to the quotient itself.

#include "arithmetic/operands.inc"

INLINE VEC(OUT) STAGE(OPERANDS, VEC(RING) weight, VEC(RING) other_weight, VEC(RING) offset,
                      VEC(RING) negative_extra, VEC(RING) divisor, VEC(f32) real_weight,
                      VEC(f32) real_other_weight, VEC(f32) real_offset)
{
    const VEC(s32) first = CONVERT(s32, a), second = CONVERT(s32, SECOND);
    VEC(f32) estimate = TERM_OF(CONVERT(f32, first), CONVERT(f32, second)) * real_weight;
    if (TERM == TERM_MIX)
        estimate += CONVERT(f32, second) * real_other_weight;
    if (TERM == TERM_QUOTIENT && !CERTAIN)
        estimate /= CONVERT(f32, second);
    estimate += real_offset;
    if (TERM == TERM_QUOTIENT && CERTAIN)
        estimate /= CONVERT(f32, second);

    // Adding 1.5 × 2^23 leaves the nearest integer in the low bits. An estimate too large
    // for that still gives a large number of its own sign, which saturates as it should.
    const VEC(f32) rounder = SPLAT(f32, 0x1.8p23f);
    VEC(s32) quotient = REINTERPRET(s32, estimate + rounder);
    if (NEGATIVES)
        quotient = MAX(s32, quotient, SPLAT(s32, 0));
    quotient = REINTERPRET(s32, REINTERPRET(u32, quotient) - REINTERPRET(u32, rounder));

#if !CERTAIN
    VEC(RING) numerator = TERM_OF(CONVERT(RING, first), CONVERT(RING, second)) * weight;
    if (TERM == TERM_MIX)
        numerator += CONVERT(RING, second) * other_weight;
#if TERM == TERM_QUOTIENT
    if (DIVIDES)
        divisor *= CONVERT(RING, second);
    else
        divisor = CONVERT(RING, second);
#if IS_SIGNED(T2)
    numerator = CONVERT(WORK, second) < 0 ? -numerator : numerator;
    divisor = CONVERT(WORK, second) < 0 ? -divisor : divisor;
#endif
    negative_extra = divisor - 1;
    offset = TOWARD_ZERO ? SPLAT(RING, 0) : divisor >> 1;
#endif
    VEC(RING) remainder = numerator + offset - CONVERT(RING, quotient) * divisor;

    // A comparison that holds is -1.
    const VEC(WORK) too_large = REINTERPRET(WORK, remainder) < 0;
    quotient += CONVERT(s32, too_large);
#if TOWARD_ZERO
    remainder += REINTERPRET(RING, too_large) & divisor;
    quotient -= (quotient < 0) & CONVERT(s32, remainder + negative_extra >= divisor);
#endif
#endif

    const VEC(OUT) result = FITTED(s32, quotient);
#if TERM == TERM_QUOTIENT
    return CONVERT(MASK(OUT), b == (T2)0) ? SPLAT(OUT, 0) : result;
#else
    return result;
#endif
}
