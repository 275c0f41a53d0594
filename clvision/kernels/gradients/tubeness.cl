// The greater eigenvalue of `scale` times the Hessian, or 0 if that is negative.

INLINE VEC(f32) STAGE(VEC(f32) xx, VEC(f32) xy, VEC(f32) yy, float scale)
{
    const VEC(f32) mean = (xx + yy) * (0.5f * scale), half_gap = (xx - yy) * (0.5f * scale);
    const VEC(f32) mixed = xy * scale;
    const VEC(f32) greater = mean + EACH_F32(sqrt, half_gap * half_gap + mixed * mixed);
    return greater <= 0.0f ? SPLAT(f32, 0) : greater;
}
