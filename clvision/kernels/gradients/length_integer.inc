// length.inc for a result of 16 or 32 bits: a float root, put right by its remainder.

#if BYTES(OUT) == 2
#define WIDE s32
#define WRAPPING u32
#else
#define WIDE s64
#define WRAPPING u64
#endif

// x² + y² − root². That is small, so the squares may wrap round.
INLINE VEC(WIDE) JOIN(LENGTH, _remainder)(VEC(WIDE) x, VEC(WIDE) y, VEC(WIDE) root)
{
    const VEC(WRAPPING) a = CONVERT(WRAPPING, x), b = CONVERT(WRAPPING, y), c = CONVERT(WRAPPING, root);
    return REINTERPRET(WIDE, a * a + b * b - c * c);
}

INLINE VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down)
{
    const VEC(WIDE) highest = SPLAT(WIDE, HIGHEST(OUT));
    const VEC(WIDE) x = MIN(WIDE, SATURATE(WIDE, SUM, MAX(SUM, across, -across)), highest);
    const VEC(WIDE) y = MIN(WIDE, SATURATE(WIDE, SUM, MAX(SUM, down, -down)), highest);
    const VEC(f32) real_x = CONVERT(f32, x), real_y = CONVERT(f32, y);
    const VEC(f32) square = real_x * real_x + real_y * real_y + 0.125f;
#if ON_CPU
    const VEC(f32) estimate = EACH_F32(sqrt, square);
#else
    const VEC(f32) estimate = square * rsqrt(square);
#endif
    VEC(WIDE) root = CONVERT(WIDE, estimate);
#if BYTES(OUT) == 4
    // A float is too short for such a root: one step of Newton's method.
    const VEC(f32) step = CONVERT(f32, JOIN(LENGTH, _remainder)(x, y, root)) / (estimate + estimate);
    root += CONVERT(WIDE, EACH_F32(floor, step));
#endif
    // The root is now the right one, or one too low if its remainder is larger than it.
    const VEC(WIDE) remainder = JOIN(LENGTH, _remainder)(x, y, root);
    const VEC(WIDE) minus_one_if_low = (root - remainder) >> (8 * BYTES(WIDE) - 1);
    return SATURATE(OUT, WIDE, root - minus_one_if_low);
}

#undef WIDE
#undef WRAPPING
