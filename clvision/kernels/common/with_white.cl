// Floats that run up to `old_white`, made to run up to `white`.

INLINE VEC(f32) STAGE(VEC(f32) value, float old_white, float white)
{
    return value / old_white * white;
}
