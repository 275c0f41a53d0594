// A pyramid's level less (SIGN -1) the next one enlarged, or a level's detail plus (SIGN 1) that.

INLINE VEC(OUT) STAGE(VEC(T) level, VEC(T2) enlarged)
{
#if IS_FLOAT(T) || IS_FLOAT(T2)
    return ROUND_TO(OUT, CONVERT(f32, level) + CONVERT(f32, enlarged) * (float)SIGN, false);
#elif BYTES(T) < 4
    return SATURATE(OUT, s32, CONVERT(s32, level) + CONVERT(s32, enlarged) * SIGN);
#else
    return SATURATE(OUT, s64, CONVERT(s64, level) + CONVERT(s64, enlarged) * (long)SIGN);
#endif
}
