// length.inc for a result in bytes: the plain form, and then one each for AVX2 and for a GPU.

#if ON_CPU && !(HAS_AVX2 && BYTES(SUM) == 2)

// Squares that fit in 16 bits, and no root of one is near enough to a half for a float to miss.
INLINE VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down)
{
    const VEC(u16) x = CONVERT(u16, MIN(SUM, MAX(SUM, across, -across), SPLAT(SUM, 255)));
    const VEC(u16) y = CONVERT(u16, MIN(SUM, MAX(SUM, down, -down), SPLAT(SUM, 255)));
    const VEC(u16) square = x * x + MIN(u16, y * y, (u16)(255 * 255) - x * x);
    return CONVERT(OUT, CONVERT(s32, EACH_F32(sqrt, CONVERT(f32, square)) + 0.5f));
}

#elif ON_CPU

// One instruction squares and adds, and packing undoes the order that pairing the parts made.
// No root of an integer is near enough to a half for a float to miss.
INLINE short16 JOIN(LENGTH, _of_16)(short16 x, short16 y)
{
    const short16 low = SHUFFLE(x, y, 0, 16, 1, 17, 2, 18, 3, 19, 8, 24, 9, 25, 10, 26, 11, 27);
    const short16 high = SHUFFLE(x, y, 4, 20, 5, 21, 6, 22, 7, 23, 12, 28, 13, 29, 14, 30, 15, 31);
    return pack_saturated(nearest_roots(multiply_add_pairs(low, low)),
                          nearest_roots(multiply_add_pairs(high, high)));
}

INLINE VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down)
{
    const short16 first = JOIN(LENGTH, _of_16)(across.lo, down.lo);
    const short16 second = JOIN(LENGTH, _of_16)(across.hi, down.hi);
    return SATURATE(OUT, s16, ((VEC(s16))(first, second)));
}

#else

INLINE VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down)
{
#if !PARTS_FIT_S16 // so their squares could overflow
    across = CLAMP(SUM, across, SPLAT(SUM, -255), SPLAT(SUM, 255));
    down = CLAMP(SUM, down, SPLAT(SUM, -255), SPLAT(SUM, 255));
#endif
    const VEC(u32) x = CONVERT(u32, across), y = CONVERT(u32, down);
    uint squares[LANES], words[LANES / 4] = {0};
    TO_LANES(u32, squares, x * x + y * y);
    UNROLL for (int lane = LANES - 2; lane >= 0; lane -= 2)
        words[lane / 4] = push_byte_roots(words[lane / 4], squares[lane + 1], squares[lane]);
#if LANES == 4
    return REINTERPRET(OUT, words[0]);
#elif LANES == 8
    return REINTERPRET(OUT, vload2(0, words));
#else
    return REINTERPRET(OUT, vload4(0, words));
#endif
}

#endif
