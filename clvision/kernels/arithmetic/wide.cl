// The formula of narrow.cl, or a quotient of samples, a lane at a time in 128 bits. This is the
// last resort: numerators beyond 64 bits, and quotients that f32 cannot estimate.

#include "arithmetic/operands.inc"
#include "arithmetic/wide.h"

RARELY_CALLED long LOCAL(exact)(long a, long b, long weight, long other_weight, long offset,
                                long negative_extra, long constant_divisor)
{
    const Wide term = TERM == TERM_PRODUCT ? wide_product(wide(a), wide(b)) : wide(TERM_OF(a, b));
    Wide numerator = wide_sum(wide_product(term, wide(weight)), wide(offset));
    Wide divisor = wide(constant_divisor), extra = wide(negative_extra);
    if (TERM == TERM_MIX)
        numerator = wide_sum(numerator, wide_product(wide(b), wide(other_weight)));
    if (TERM == TERM_QUOTIENT) {
        if (b == 0)
            return 0;
        numerator = b < 0 ? wide_negated(numerator) : numerator;
        divisor = wide_product(divisor, wide(b < 0 ? -b : b));
        extra = wide_sum(divisor, wide(-1));
        if (!TOWARD_ZERO) {
            numerator = wide_sum(wide_doubled(numerator, 0), divisor);
            divisor = wide_doubled(divisor, 0);
        }
    }
    if (TOWARD_ZERO && wide_is_negative(numerator))
        numerator = wide_sum(numerator, extra);
    const Wide quotient = wide_quotient(numerator, divisor);
    return WRAPS ? (long)quotient.low : wide_saturated(quotient);
}

INLINE VEC(OUT) STAGE(OPERANDS, VEC(u64) weight, VEC(u64) other_weight, VEC(u64) offset,
                      VEC(u64) negative_extra, VEC(u64) divisor)
{
    s64 first[LANES], second[LANES];
    TO_LANES(s64, first, CONVERT(s64, a));
    TO_LANES(s64, second, CONVERT(s64, SECOND));
    _Pragma("unroll 1") for (int lane = 0; lane < LANES; lane++)
        first[lane] = LOCAL(exact)(first[lane], second[lane], weight.s0, other_weight.s0,
                                   offset.s0, negative_extra.s0, divisor.s0);
    return FITTED(s64, FROM_LANES(s64, first));
}
