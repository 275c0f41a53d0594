// Black for 0, and for each other label a colour of its own that is not dark.

INLINE void STAGE(VEC(u8) *out, const VEC(T) *pixel)
{
    // An odd factor keeps the low 21 bits distinct, and this one sets neighbours far apart.
    const VEC(u32) label = CONVERT(u32, pixel[0]), bits = label * 0x1398EFu;
    UNROLL for (int channel = 0; channel < 3; channel++) {
        const VEC(u32) part = bits >> (u32)(7 * channel) & 127u;
        out[channel] = CONVERT(u8, label != 0u ? 64u + (part * 3u >> 1u) : SPLAT(u32, 0));
    }
}
