// 128-bit integers in two's complement, for the few results that no lane type holds.

#include "arithmetic/term.h"

typedef struct {
    ulong low, high;
} Wide;

INLINE Wide wide(long value)
{
    const Wide result = {value, value >> 63};
    return result;
}

INLINE Wide wide_sum(Wide a, Wide b)
{
    const Wide result = {a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
    return result;
}

INLINE Wide wide_product(Wide a, Wide b)
{
    const Wide result = {a.low * b.low, mul_hi(a.low, b.low) + a.low * b.high + a.high * b.low};
    return result;
}

INLINE Wide wide_not(Wide a)
{
    const Wide result = {~a.low, ~a.high};
    return result;
}

INLINE Wide wide_negated(Wide a) { return wide_sum(wide_not(a), wide(1)); }
INLINE bool wide_is_negative(Wide a) { return (long)a.high < 0; }

INLINE Wide wide_doubled(Wide a, UNMERGED ulong lowest_bit)
{
    UNMERGED ulong carry = a.low >> 63;
    const Wide result = {a.low << 1 | lowest_bit, a.high << 1 | carry};
    return result;
}

// Rounded down, for a positive divisor below 2^126. For negative n, that is ~(~n / d).
RARELY_CALLED Wide wide_quotient(Wide numerator, Wide divisor)
{
    const bool negative = wide_is_negative(numerator);
    Wide bits = negative ? wide_not(numerator) : numerator;
    if (!(bits.high | divisor.high)) {
        bits.low /= divisor.low;
    } else {
        // The numerator's bits leave at the top as the quotient's come in at the bottom.
        const Wide less = wide_negated(divisor);
        Wide remainder = wide(0);
        for (int n = 0; n < 128; n++) {
            remainder = wide_doubled(remainder, bits.high >> 63);
            const Wide reduced = wide_sum(remainder, less);
            const bool goes = !wide_is_negative(reduced);
            remainder = goes ? reduced : remainder;
            bits = wide_doubled(bits, goes);
        }
    }
    return negative ? wide_not(bits) : bits;
}

INLINE long wide_saturated(Wide a)
{
    return a.high == wide(a.low).high ? (long)a.low : wide_is_negative(a) ? LONG_MIN : LONG_MAX;
}
