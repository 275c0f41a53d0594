// A value that beats the highest before it and after it, as in morphology/nms.inc; or else NaN.

INLINE VEC(f32) STAGE(VEC(f32) value, VEC(f32) before, VEC(f32) after)
{
    return (before > value) | (after >= value) ? SPLAT(f32, NAN) : value;
}
