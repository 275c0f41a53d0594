// length.inc where the parts or the result are floats.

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
