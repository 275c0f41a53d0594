// From a weighted sum of type SUM to a sample of type OUT: divided, rounded and clamped.
//
// Few devices divide vectors of integers, so ops/common/scale.py, which knows how large a
// sum can be, picks the cheapest DIVISION that is exact. FITS says that nothing needs clamping.

#define BY_ONE 0
#define BY_CONSTANT 1   // DIVISOR: a power of two, or any for sums that fit in u16
#define BY_SHIFT 2      // `divisor` is the exponent
#define BY_RECIPROCAL 3 // for sums so small that a float product cannot miss
#define BY_ESTIMATE 4   // that product, put right by its remainder
#define BY_DIVIDING 5

// Division rounds down. A bias, added first, makes it round as the user asked.
typedef struct {
    SUM divisor, bias, negative_bias;
    float reciprocal;
} Scale;

// A CPU narrows and clamps in one instruction, which is faster than narrowing alone.
#if FITS && !(ON_CPU && BYTES(SUM) == 4)
#define NARROW(from, vector) CONVERT(OUT, vector)
#else
#define NARROW(from, vector) SATURATE(OUT, from, vector)
#endif

#if IS_FLOAT(SUM) || IS_FLOAT(OUT)

INLINE VEC(OUT) scaled(VEC(SUM) sum, Scale scale)
{
    const VEC(f32) real = CONVERT(f32, sum);
    const VEC(f32) value = DIVISION == BY_ONE ? real : real / (f32)scale.divisor;
#if IS_FLOAT(OUT)
    return value;
#elif IS_SIGNED(OUT) || BYTES(OUT) > 2
    return ROUND_TO(OUT, value, scale.bias == 0);
#elif FITS
    return NARROW(s32, CONVERT(s32, value + scale.bias));
#else
    return SATURATE(OUT, f32, value + scale.bias);
#endif
}

#else

// Where the result has no sign, whatever is negative ends as 0 however it is rounded.
#define KEEPS_SIGN (IS_SIGNED(SUM) && IS_SIGNED(OUT))

INLINE VEC(s32) integer_part(VEC(f32) value)
{
    return CONVERT(s32, KEEPS_SIGN ? EACH_F32(floor, value) : value);
}

INLINE VEC(OUT) scaled(VEC(SUM) sum, Scale scale)
{
#if DIVISION != BY_ONE
    const VEC(SUM) bias = SPLAT(SUM, scale.bias);
    sum += KEEPS_SIGN ? (sum < (SUM)0 ? SPLAT(SUM, scale.negative_bias) : bias) : bias;
#endif
#if DIVISION == BY_ONE
    return NARROW(SUM, sum);
#elif DIVISION == BY_CONSTANT && DIVISOR & (DIVISOR - 1)
    return NARROW(u16, CONVERT(u16, sum) / (u16)DIVISOR);
#elif DIVISION == BY_CONSTANT
    return NARROW(SUM, sum >> (SUM)popcount(DIVISOR - 1));
#elif DIVISION == BY_SHIFT
    return NARROW(SUM, sum >> scale.divisor);
#elif DIVISION == BY_RECIPROCAL
    return NARROW(s32, integer_part((CONVERT(f32, sum) + 0.5f) * scale.reciprocal));
#elif DIVISION == BY_ESTIMATE
    VEC(f32) estimate = CONVERT(f32, sum) * scale.reciprocal;
    if (!FITS && BYTES(SUM) == 8)
        estimate = CLAMP(f32, estimate, SPLAT(f32, -1e6f), SPLAT(f32, 1e6f));
    const VEC(SUM) quotient = CONVERT(SUM, integer_part(estimate));
    const VEC(SUM) rest = sum - quotient * scale.divisor;
    const SUM sign = 8 * BYTES(SUM) - 1;
    return NARROW(SUM, quotient + (rest >> sign) - ((scale.divisor - 1 - rest) >> sign));
#else
    return NARROW(SUM, sum / scale.divisor + (sum % scale.divisor < (SUM)0));
#endif
}

#endif
