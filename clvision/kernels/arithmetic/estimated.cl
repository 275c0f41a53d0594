// The exact quotient for samples of up to 16 bits and any divisor, with no integer division.
// An f32 estimate, rounded, is the quotient or one more. The remainder tells which, and as it is
// small it comes out right in RING even where the numerator overflows there.

#include "arithmetic/operands.inc"

INLINE VEC(OUT) STAGE(OPERANDS, VEC(RING) weight, VEC(RING) other_weight, VEC(RING) offset,
                      VEC(RING) negative_extra, VEC(RING) divisor, VEC(f32) real_weight,
                      VEC(f32) real_other_weight, VEC(f32) real_offset)
{
    const VEC(s32) first = CONVERT(s32, a), second = CONVERT(s32, SECOND);
    VEC(f32) estimate = TERM_OF(CONVERT(f32, first), CONVERT(f32, second)) * real_weight;
    VEC(RING) numerator = TERM_OF(CONVERT(RING, first), CONVERT(RING, second)) * weight;
#if TERM == TERM_QUOTIENT
    estimate /= CONVERT(f32, second);
    divisor *= CONVERT(RING, second);
#if IS_SIGNED(T2)
    numerator = CONVERT(WORK, second) < 0 ? -numerator : numerator;
    divisor = CONVERT(WORK, second) < 0 ? -divisor : divisor;
#endif
    negative_extra = divisor - 1;
#else
    if (TERM == TERM_MIX) {
        estimate += CONVERT(f32, second) * real_other_weight;
        numerator += CONVERT(RING, second) * other_weight;
    }
    estimate += real_offset;
    numerator += offset;
#endif

    // Beyond these limits the result saturates, whatever the remainder. Adding 1.5 × 2^23 leaves
    // the nearest whole number in the low bits.
    const VEC(f32) limit = SPLAT(f32, 0x1p21f), rounder = SPLAT(f32, 0x1.8p23f);
    estimate = estimate < limit ? estimate : limit;
    estimate = estimate > -limit ? estimate : -limit;
    VEC(s32) quotient = REINTERPRET(s32, estimate + rounder) - REINTERPRET(s32, rounder);
    VEC(RING) remainder = numerator - CONVERT(RING, quotient) * divisor;

    // A comparison that holds is -1.
    const VEC(WORK) too_large = REINTERPRET(WORK, remainder) < 0;
    quotient += CONVERT(s32, too_large);
    remainder += REINTERPRET(RING, too_large) & divisor;
#if TOWARD_ZERO
    quotient -= (quotient < 0) & CONVERT(s32, remainder + negative_extra >= divisor);
#elif TERM == TERM_QUOTIENT
    quotient -= CONVERT(s32, REINTERPRET(WORK, remainder * 2) >= REINTERPRET(WORK, divisor));
#endif
#if TERM == TERM_QUOTIENT
    quotient &= second != 0;
#endif
    return FITTED(s32, quotient);
}
