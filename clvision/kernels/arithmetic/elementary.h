// Elementary functions of VEC(f32), built from +, -, × and / alone. OpenCL's own may differ from
// one device to the next; these give the same bits on all, within a few units in the last place.
// Each reduces its argument to a short range and sums a Taylor series there.

#define REAL VEC(f32)
#define REALS(value) SPLAT(f32, value)
#define LN_2 0.69314718f
#define LOG2_E 1.44269504f

INLINE REAL real_abs(REAL v) { return REINTERPRET(f32, REINTERPRET(s32, v) & INT_MAX); }
INLINE REAL real_floor(REAL v) { return EACH_F32(floor, v); }
INLINE REAL real_ceil(REAL v) { return -real_floor(-v); }
INLINE REAL real_trunc(REAL v) { return v < 0.0f ? real_ceil(v) : real_floor(v); }
INLINE REAL real_sqrt(REAL v) { return EACH_F32(sqrt, v); }
INLINE REAL real_truth(VEC(s32) holds) { return holds ? REALS(1) : REALS(0); }

INLINE REAL with_sign_of(REAL magnitude, REAL other)
{
    return REINTERPRET(f32, REINTERPRET(s32, magnitude) ^ (REINTERPRET(s32, other) & INT_MIN));
}

// The upper 12 bits of the significand: the product of two such numbers is exact.
INLINE REAL upper_half(REAL v) { return REINTERPRET(f32, REINTERPRET(s32, v) & ~0xFFF); }

// With the divisor's sign. The quotient may have been rounded up to an integer.
INLINE REAL real_modulo(REAL a, REAL b)
{
    const REAL rest = a - real_floor(a / b) * b;
    return (rest != 0.0f) & ((rest < 0.0f) != (b < 0.0f)) ? rest + b : rest;
}

// 2^(integer + rest). Two parts keep a large exponent precise.
INLINE REAL two_to_the(REAL integer, REAL rest)
{
    const REAL sum = integer + rest, carry = real_floor(rest + 0.5f), t = (rest - carry) * LN_2;
    const REAL tail = 1 / 24.0f + t * (1 / 120.0f + t * (1 / 720.0f + t * (1 / 5040.0f)));
    const REAL series = 1.0f + t * (1.0f + t * (0.5f + t * (1 / 6.0f + t * tail)));
    const VEC(s32) in_range = real_abs(sum) < 160.0f;
    const VEC(s32) exponent = CONVERT(s32, in_range ? integer + carry : REALS(0)), part = exponent >> 1;
    const REAL result = series * REINTERPRET(f32, (part + 127) << 23) *
                        REINTERPRET(f32, (exponent - part + 127) << 23);
    return in_range ? result : sum < 0.0f ? REALS(0) : sum * INFINITY;
}

INLINE REAL real_exp(REAL v)
{
    // ln 2 in two parts, of which the first multiplies exactly.
    v = v < -200.0f ? REALS(-200) : v > 200.0f ? REALS(200) : v;
    const REAL integer = real_floor(v * LOG2_E + 0.5f);
    return two_to_the(integer, (v - integer * 0.693359375f + integer * 2.12194440e-4f) * LOG2_E);
}

// v is 2^exponent × m, with m near 1; gives ln m. For 0, infinity or below 0 that is all of ln v.
INLINE REAL split_log(REAL v, REAL *exponent)
{
    const VEC(s32) tiny = v < FLT_MIN, ordinary = (v > 0.0f) & (v < INFINITY);
    const VEC(s32) bits = REINTERPRET(s32, ordinary ? (tiny ? v * 0x1p24f : v) : REALS(1));
    const VEC(s32) power = (bits - as_int(M_SQRT1_2_F)) >> 23;
    *exponent = CONVERT(f32, power - (tiny & ordinary & 24));
    const REAL m = REINTERPRET(f32, bits - power * (1 << 23));
    const REAL s = (m - 1.0f) / (m + 1.0f), z = s * s;
    const REAL tail = z * (2 / 3.0f + z * (2 / 5.0f + z * (2 / 7.0f + z * (2 / 9.0f))));
    return ordinary ? 2.0f * s + s * tail : v == 0.0f ? REALS(-INFINITY) : v > 0.0f ? v : REALS(NAN);
}

INLINE REAL real_log(REAL v)
{
    REAL exponent;
    const REAL rest = split_log(v, &exponent);
    return exponent * LN_2 + rest;
}

INLINE REAL real_log2(REAL v)
{
    REAL exponent;
    const REAL rest = split_log(v, &exponent);
    return exponent + rest * LOG2_E;
}

INLINE REAL real_log10(REAL v) { return real_log(v) / M_LN10_F; }

INLINE REAL real_pow(REAL base, REAL power)
{
    // Past this, every base but 1 gives 0 or infinity.
    power = power < -0x1p40f ? REALS(-0x1p40f) : power > 0x1p40f ? REALS(0x1p40f) : power;
    REAL exponent;
    const REAL rest = split_log(real_abs(base), &exponent) * LOG2_E;
    const REAL upper = upper_half(power), product = upper * exponent, integer = real_floor(product);
    const REAL result =
        two_to_the(integer, (product - integer) + (power - upper) * exponent + power * rest);
    const VEC(s32) is_whole = real_floor(power) == power;
    const VEC(s32) is_odd = is_whole & (real_floor(power * 0.5f) * 2.0f != power);
    const REAL signed_result = is_odd ? with_sign_of(result, base) : result;
    return (power == 0.0f) | (base == 1.0f) ? REALS(1)
           : (base < 0.0f) & ~is_whole      ? REALS(NAN)
                                            : signed_result;
}

// sin(v + quarters × π/2). Beyond 2^20 neighbouring floats are too far apart to mean an angle.
INLINE REAL turned_sine(REAL v, int quarters)
{
    const VEC(s32) in_range = real_abs(v) <= 0x1p20f;
    const REAL turns = real_floor((in_range ? v : REALS(0)) * M_2_PI_F + 0.5f);
    // π/2 in three parts and the turns in two, so that the large products are exact.
    const REAL upper = upper_half(turns), lower = turns - upper;
    const REAL t = v - upper * 1.5703125f - lower * 1.5703125f - upper * 4.837512969970703e-4f -
                   lower * 4.837512969970703e-4f - turns * 7.549789954e-8f;
    const REAL z = t * t;
    const REAL sine =
        t + t * z * (-1 / 6.0f + z * (1 / 120.0f + z * (-1 / 5040.0f + z * (1 / 362880.0f))));
    const REAL tail = -1 / 720.0f + z * (1 / 40320.0f - z * (1 / 3628800.0f));
    const REAL cosine = 1.0f + z * (-0.5f + z * (1 / 24.0f + z * tail));
    const VEC(s32) quadrant = CONVERT(s32, turns) + quarters;
    const REAL magnitude = (quadrant & 1) != 0 ? cosine : sine;
    return in_range ? ((quadrant & 2) != 0 ? -magnitude : magnitude) : REALS(NAN);
}

INLINE REAL real_sin(REAL v) { return turned_sine(v, 0); }
INLINE REAL real_cos(REAL v) { return turned_sine(v, 1); }

INLINE REAL real_atan2(REAL y, REAL x)
{
    const REAL rise = real_abs(y), run = real_abs(x);
    const VEC(s32) steep = rise > run;
    const REAL quotient = (steep ? run : rise) / (steep ? rise : run);
    const REAL ratio = rise == run ? real_truth(rise != 0.0f) : quotient;
    // Above tan(π/8), the angle is measured from the diagonal.
    const VEC(s32) far = ratio > 0.41421356f;
    const REAL t = far ? (ratio - 1.0f) / (ratio + 1.0f) : ratio, z = t * t;
    REAL series = REALS(1 / 17.0f);
    UNROLL for (int n = 15; n > 0; n -= 2)
        series = 1.0f / n - z * series;
    REAL angle = far ? M_PI_4_F + t * series : t * series;
    angle = steep ? M_PI_2_F - angle : angle;
    return with_sign_of(x < 0.0f ? M_PI_F - angle : angle, y);
}
