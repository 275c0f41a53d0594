// The sum of a volume's three derivatives, or with LENGTH their length, correctly rounded.
//
// Build options: LENGTH.

INLINE VEC(OUT) STAGE(VEC(T) across, VEC(T2) down, VEC(T3) deep)
{
#if IS_FLOAT(T) || (LENGTH && IS_FLOAT(OUT))
    const VEC(f32) x = CONVERT(f32, across), y = CONVERT(f32, down), z = CONVERT(f32, deep);
    const VEC(f32) value = LENGTH ? EACH_F32(sqrt, x * x + y * y + z * z) : x + y + z;
    return ROUND_TO(OUT, value, false);
#elif LENGTH
    const VEC(s64) x = CONVERT(s64, across), y = CONVERT(s64, down), z = CONVERT(s64, deep);
    const VEC(s64) square = x * x + y * y + z * z;
    // A float is too short for the root: one step of Newton's method makes it right, or one less.
    const VEC(f32) estimate = EACH_F32(sqrt, CONVERT(f32, square) + 0.125f);
    VEC(s64) root = CONVERT(s64, estimate);
    const VEC(f32) step = CONVERT(f32, square - root * root) / (estimate + estimate);
    root += CONVERT(s64, EACH_F32(floor, step));
    return SATURATE(OUT, s64, root - ((root - (square - root * root)) >> 63));
#else
    return SATURATE(OUT, s32, CONVERT(s32, across) + CONVERT(s32, down) + CONVERT(s32, deep));
#endif
}
