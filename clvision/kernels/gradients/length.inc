// The length of a vector whose parts have the type SUM, as OUT: correctly rounded for whole numbers,
// and clamped. The function is called LENGTH.

#if IS_FLOAT(SUM) || IS_FLOAT(OUT)

INLINE VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down)
{
    VEC(f32) x = CONVERT(f32, across), y = CONVERT(f32, down), unit = SPLAT(f32, 1);
#if IS_FLOAT(SUM)
    // Squares must neither overflow nor vanish. A power of two changes no digit.
    const VEC(f32) rough = x * x + y * y;
    unit = rough > 0x1p100f ? SPLAT(f32, 0x1p80f) : rough < 0x1p-100f ? SPLAT(f32, 0x1p-80f) : unit;
    const VEC(f32) inverse = REINTERPRET(f32, 0x7F000000 - REINTERPRET(s32, unit));
    x *= inverse, y *= inverse;
#endif
    const VEC(f32) length = EACH_F32(sqrt, x * x + y * y) * unit;
    return ROUND_TO(OUT, length, false);
}

#elif BYTES(OUT) == 1

// Squares that fit in 16 bits, and no root of one is near enough to a half for a float to miss.
INLINE VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down)
{
#if ON_CPU
#define SQUARE u16
#else
#define SQUARE u32
#endif
    const VEC(SQUARE) x = CONVERT(SQUARE, MIN(SUM, MAX(SUM, across, -across), SPLAT(SUM, 255)));
    const VEC(SQUARE) y = CONVERT(SQUARE, MIN(SUM, MAX(SUM, down, -down), SPLAT(SUM, 255)));
    const VEC(SQUARE) square = x * x + MIN(SQUARE, y * y, (SQUARE)(255 * 255) - x * x);
    return CONVERT(OUT, CONVERT(s32, EACH_F32(sqrt, CONVERT(f32, square)) + 0.5f));
#undef SQUARE
}

#else

#if BYTES(OUT) == 2
#define WHOLE s32
#define WRAPPING u32
#else
#define WHOLE s64
#define WRAPPING u64
#endif

// A float root, put right by its remainder. That is small, so the squares may wrap round.
INLINE VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down)
{
    const VEC(WHOLE) most = SPLAT(WHOLE, HIGHEST(OUT));
    const VEC(WHOLE) x = MIN(WHOLE, SATURATE(WHOLE, SUM, MAX(SUM, across, -across)), most);
    const VEC(WHOLE) y = MIN(WHOLE, SATURATE(WHOLE, SUM, MAX(SUM, down, -down)), most);
    const VEC(f32) real_x = CONVERT(f32, x), real_y = CONVERT(f32, y);
    const VEC(f32) estimate = EACH_F32(sqrt, real_x * real_x + real_y * real_y);
#define SQUARED(value) (CONVERT(WRAPPING, value) * CONVERT(WRAPPING, value))
#define REMAINDER(root) REINTERPRET(WHOLE, SQUARED(x) + SQUARED(y) - SQUARED(root))
    VEC(WHOLE) root = CONVERT(WHOLE, estimate);
#if BYTES(OUT) == 4
    // A float is too short for such a root: one step of Newton's method.
    const VEC(f32) step = CONVERT(f32, REMAINDER(root)) / (estimate + estimate + 0x1p-10f);
    root += CONVERT(WHOLE, EACH_F32(floor, step));
#endif
    // The root is now the right one or one less. A vector's "true" is -1.
    return SATURATE(OUT, WHOLE, root - (REMAINDER(root) > root));
#undef SQUARED
#undef REMAINDER
}

#undef WHOLE
#undef WRAPPING

#endif

#undef LENGTH
