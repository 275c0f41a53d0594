// A sample plus `amount` times its difference from the blurred one. Integers stop at `white`.

INLINE VEC(OUT) STAGE(VEC(T) sample, VEC(T2) blurred, float amount, float threshold, float white)
{
    const VEC(f32) value = CONVERT(f32, sample), detail = value - CONVERT(f32, blurred);
    const VEC(f32) size = REINTERPRET(f32, REINTERPRET(s32, detail) & 0x7FFFFFFF);
    // Also false for NaN.
    const VEC(s32) counts = (size >= threshold) & (size < INFINITY);
    VEC(f32) sharpened = counts ? value + detail * amount : value;
    if (!IS_FLOAT(OUT))
        sharpened = sharpened < white ? sharpened : SPLAT(f32, white);
    return ROUND_TO(OUT, sharpened, false);
}
