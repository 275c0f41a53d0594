// Red where `marked` is not 0; elsewhere a pale grey version of the RGB picture.

INLINE void STAGE(VEC(u8) *out, const VEC(u8) *rgb, const VEC(u8) *marked)
{
    const VEC(u8) pale = (rgb[0] >> (u8)4) + (rgb[1] >> (u8)3) + (rgb[2] >> (u8)4) + (u8)194;
    const VEC(s8) red = *marked != (u8)0;
    out[0] = red ? SPLAT(u8, 255) : pale;
    out[1] = out[2] = red ? SPLAT(u8, 0) : pale;
}
