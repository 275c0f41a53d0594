// `passed` where a sample is above Sauvola's level, and `failed` elsewhere. `scale` is 1 / R.

INLINE VEC(u8) STAGE(VEC(T) value, VEC(f32) mean, VEC(f32) mean_square, float k, float scale,
                     VEC(u8) passed, VEC(u8) failed)
{
    const VEC(f32) spread = EACH_F32(sqrt, MAX(f32, mean_square - mean * mean, SPLAT(f32, 0)));
    const VEC(f32) level = mean * (1.0f + k * (spread * scale - 1.0f));
    return CONVERT(s8, CONVERT(f32, value) > level) ? passed : failed;
}
