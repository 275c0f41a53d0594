// `passed` where a sample is above its local mean less `offset`, and `failed` elsewhere.

#if IS_FLOAT(T)
#define WIDE f32
#else
#define WIDE s32
#endif

INLINE VEC(u8) STAGE(VEC(T) value, VEC(T) mean, VEC(WIDE) offset, VEC(u8) passed, VEC(u8) failed)
{
    return CONVERT(s8, CONVERT(WIDE, value) > CONVERT(WIDE, mean) - offset) ? passed : failed;
}
