// The length of a vector whose parts have the type SUM, as OUT: correctly rounded for whole numbers,
// and clamped. The function is called LENGTH. PARTS_FIT_S16, if true, spares a GPU some work.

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

#elif BYTES(OUT) == 1 && !ON_CPU

// No root of a whole number, or of an eighth more, is near enough to a half for two ulps to matter.
INLINE VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down)
{
#if !PARTS_FIT_S16
    across = CLAMP(SUM, across, SPLAT(SUM, -255), SPLAT(SUM, 255));
    down = CLAMP(SUM, down, SPLAT(SUM, -255), SPLAT(SUM, 255));
#endif
    const VEC(u32) x = CONVERT(u32, across), y = CONVERT(u32, down);
#if PTX_ARCH >= 75
    // As a subnormal float, a root has the bits of the nearest whole number.
    float roots[LANES];
    uint words[LANES / 4] = {0};
    TO_LANES(f32, roots, CONVERT(f32, x * x + y * y));
    UNROLL for (int lane = 0; lane < LANES; lane++)
        __asm__("sqrt.approx.ftz.f32 %0, %0; mul.f32 %0, %0, 0f00000001;" : "+f"(roots[lane]));
    UNROLL for (int lane = LANES - 2; lane >= 0; lane -= 2)
        __asm__("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
                : "+r"(words[lane / 4]) : "r"(as_int(roots[lane + 1])), "r"(as_int(roots[lane])));
#if LANES == 4
    return REINTERPRET(OUT, words[0]);
#elif LANES == 8
    return REINTERPRET(OUT, vload2(0, words));
#else
    return REINTERPRET(OUT, vload4(0, words));
#endif
#else
    // Adding or taking away 2^23 converts faster than a GPU's own instructions do.
    const VEC(u32) whole = MIN(u32, x * x + y * y, SPLAT(u32, 255 * 255));
    const VEC(f32) square = REINTERPRET(f32, whole + 0x4B000000u) - 0x1p23f + 0.125f;
    return CONVERT(OUT, REINTERPRET(u32, square * rsqrt(square) + 0x1p23f));
#endif
}

#elif BYTES(OUT) == 1 && BYTES(SUM) == 2 && defined(__AVX2__)

// One instruction squares and adds, and narrowing undoes the order that pairing the parts made.
// No root of a whole number is near enough to a half for a float to miss.
INLINE VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down)
{
#define ZIP(n) n, n + 16, n + 1, n + 17, n + 2, n + 18, n + 3, n + 19
#define ROOTS(x, y, n)                                                                            \
    ({ const short16 both = __builtin_shufflevector(x, y, ZIP(n), ZIP(n + 8));                    \
       const float8 squares = __builtin_convertvector(__builtin_ia32_pmaddwd256(both, both), float8); \
       __builtin_ia32_cvtps2dq256(__builtin_ia32_sqrtps256(squares)); })
#define HALF(part)                                                                                \
    __builtin_ia32_packssdw256(ROOTS(across.part, down.part, 0), ROOTS(across.part, down.part, 4))
    const short16 first = HALF(lo), second = HALF(hi);
    return SATURATE(OUT, s16, ((VEC(s16))(first, second)));
#undef ZIP
#undef ROOTS
#undef HALF
}

#elif BYTES(OUT) == 1

// Squares that fit in 16 bits, and no root of one is near enough to a half for a float to miss.
INLINE VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down)
{
    const VEC(u16) x = CONVERT(u16, MIN(SUM, MAX(SUM, across, -across), SPLAT(SUM, 255)));
    const VEC(u16) y = CONVERT(u16, MIN(SUM, MAX(SUM, down, -down), SPLAT(SUM, 255)));
    const VEC(u16) square = x * x + MIN(u16, y * y, (u16)(255 * 255) - x * x);
    return CONVERT(OUT, CONVERT(s32, EACH_F32(sqrt, CONVERT(f32, square)) + 0.5f));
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
    const VEC(f32) square = real_x * real_x + real_y * real_y + 0.125f;
#if ON_CPU
    const VEC(f32) estimate = EACH_F32(sqrt, square);
#else
    const VEC(f32) estimate = square * rsqrt(square);
#endif
#define SQUARED(value) (CONVERT(WRAPPING, value) * CONVERT(WRAPPING, value))
#define REMAINDER(root) REINTERPRET(WHOLE, SQUARED(x) + SQUARED(y) - SQUARED(root))
    VEC(WHOLE) root = CONVERT(WHOLE, estimate);
#if BYTES(OUT) == 4
    // A float is too short for such a root: one step of Newton's method.
    const VEC(f32) step = CONVERT(f32, REMAINDER(root)) / (estimate + estimate);
    root += CONVERT(WHOLE, EACH_F32(floor, step));
#endif
    // The root is now the right one or one less, and then its remainder is larger than it.
    return SATURATE(OUT, WHOLE, root - ((root - REMAINDER(root)) >> (8 * BYTES(WHOLE) - 1)));
#undef SQUARED
#undef REMAINDER
}

#undef WHOLE
#undef WRAPPING

#endif

#undef LENGTH
