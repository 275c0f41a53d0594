// Rounding and saturating conversions between vector types.

// To the nearest integer, halves up. floor(v + 0.5) would round the sum first.
INLINE VEC(f32) round_half_up(VEC(f32) value)
{
    const VEC(f32) below = EACH_F32(floor, value);
    return value - below >= 0.5f ? below + 1.0f : below;
}

// Conversion that clamps to the range of `to`. Floats lose their fraction, and NaN becomes 0.
#define SATURATE(to, from, vector) JOIN(saturate_, JOIN(from, JOIN(_to_, to)))(vector)

#define SATURATED_LOW(to, from) (IS_SIGNED(from) && (!IS_SIGNED(to) || BYTES(to) < BYTES(from)))
#define SATURATED_HIGH(to, from) (2 * BYTES(to) - IS_SIGNED(to) < 2 * BYTES(from) - IS_SIGNED(from))

#define DEFINE_SATURATE(to, from)                                                                 \
    INLINE VEC(to) saturate_##from##_to_##to(VEC(from) value)                                     \
    {                                                                                             \
        if (SATURATED_LOW(to, from))                                                              \
            value = MAX(from, value, SPLAT(from, LOWEST(to)));                                    \
        if (SATURATED_HIGH(to, from))                                                             \
            value = MIN(from, value, SPLAT(from, HIGHEST(to)));                                   \
        return CONVERT(to, value);                                                                \
    }

// No float equals the highest value of a 32- or 64-bit type, so that end is set afterwards.
#define DEFINE_SATURATE_TO(to)                                                                    \
    DEFINE_SATURATE(to, u8) DEFINE_SATURATE(to, u16) DEFINE_SATURATE(to, s16)                     \
    DEFINE_SATURATE(to, u32) DEFINE_SATURATE(to, s32)                                             \
    DEFINE_SATURATE(to, u64) DEFINE_SATURATE(to, s64)                                             \
    INLINE VEC(to) saturate_f32_to_##to(VEC(f32) value)                                           \
    {                                                                                             \
        const VEC(f32) low = SPLAT(f32, LOWEST(to)), high = SPLAT(f32, HIGHEST(to));              \
        if (IS_SIGNED(to))                                                                        \
            value = value == value ? value : SPLAT(f32, 0);                                       \
        value = value > low ? value : low;                                                        \
        if (BYTES(to) < 4)                                                                        \
            return CONVERT(to, CONVERT(s32, value < high ? value : high));                        \
        const VEC(to) inside = CONVERT(to, value < high ? value : low);                           \
        return CONVERT(MASK(to), value < high) ? inside : SPLAT(to, HIGHEST(to));                 \
    }

DEFINE_SATURATE_TO(u8)
DEFINE_SATURATE_TO(u16)
DEFINE_SATURATE_TO(s16)
DEFINE_SATURATE_TO(u32)
DEFINE_SATURATE_TO(s32)
DEFINE_SATURATE_TO(s64)

#define saturate_u8_to_f32(vector) CONVERT(f32, vector)
#define saturate_u16_to_f32(vector) CONVERT(f32, vector)
#define saturate_s16_to_f32(vector) CONVERT(f32, vector)
#define saturate_u32_to_f32(vector) CONVERT(f32, vector)
#define saturate_s32_to_f32(vector) CONVERT(f32, vector)
#define saturate_u64_to_f32(vector) CONVERT(f32, vector)
#define saturate_s64_to_f32(vector) CONVERT(f32, vector)
#define saturate_f32_to_f32(vector) (vector)

// An f32 result as `to`: rounded (or, with `truncate`, cut) and clamped. For f32, as it is.
// From 0 to 2^23, adding the float just below a half and cutting is the same as rounding halves up.
#define ROUND_TO(to, vector, truncate)                                                            \
    SATURATE(to, f32,                                                                             \
             IS_FLOAT(to) || (truncate)        ? (vector)                                         \
             : BYTES(to) < 4 && !IS_SIGNED(to) ? (vector) + 0.49999997f                           \
                                               : round_half_up(vector))
