// Each sample as f32: `otherwise` where it is nodata or NaN. With WEIGHT, the rest become 1.
//
// Build options: WEIGHT.

INLINE VEC(f32) STAGE(VEC(T) sample, VEC(T) nodata, float otherwise)
{
    const VEC(f32) value = CONVERT(f32, sample);
    const VEC(s32) is_missing = CONVERT(s32, sample == nodata) | (value != value);
    return is_missing != 0 ? SPLAT(f32, otherwise) : WEIGHT ? SPLAT(f32, 1) : value;
}
