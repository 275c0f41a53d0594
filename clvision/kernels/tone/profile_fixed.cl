// RGB bytes from one profile to another: a curve to light, a matrix, and a curve back. Light and
// the weights have 14 fractional bits. The tables hold DECODINGS and ENCODINGS curves: one for all
// channels, or three.

#define ONE 16384

INLINE void STAGE(VEC(u8) *out, const VEC(u8) *pixel, __global const s32 *decoding,
                  __global const u8 *encoding, int rr, int rg, int rb, int gr, int gg, int gb,
                  int br, int bg, int bb)
{
    const int weights[3][3] = {{rr, rg, rb}, {gr, gg, gb}, {br, bg, bb}};
    VEC(s32) light[3];
    UNROLL for (int c = 0; c < 3; c++) {
        u8 values[LANES];
        s32 found[LANES];
        TO_LANES(u8, values, pixel[c]);
        UNROLL for (int lane = 0; lane < LANES; lane++)
            found[lane] = (decoding + 256 * (c % DECODINGS))[values[lane]];
        light[c] = FROM_LANES(s32, found);
    }
    UNROLL for (int c = 0; c < 3; c++) {
        const VEC(s32) sum = light[0] * weights[c][0] + light[1] * weights[c][1]
                           + light[2] * weights[c][2] + ONE / 2;
        const VEC(s32) shown = CLAMP(s32, sum >> 14, SPLAT(s32, 0), SPLAT(s32, ONE));
        u32 indices[LANES];
        u8 found[LANES];
        TO_LANES(u32, indices, CONVERT(u32, shown));
        UNROLL for (int lane = 0; lane < LANES; lane++)
            found[lane] = (encoding + (ONE + 1) * (c % ENCODINGS))[indices[lane]];
        out[c] = FROM_LANES(u8, found);
    }
}
