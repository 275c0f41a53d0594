// LOAD_BORDERED for T, at the speed of aligned loads. A GPU reads an unaligned vector a sample at a
// time, so there it is cut out of the aligned words around it. LANES must be the default for T.

#if ON_CPU

#define load_shifted(row, x, width, channels, border) LOAD_BORDERED(T, row, x, width, channels, border)

#else

RARELY_CALLED uint4 gather_shifted(__global const T *row, int x, int width, int channels,
                                   Border border)
{
    return as_uint4(LOAD_BORDERED(T, row, x, width, channels, border));
}

INLINE VEC(T) load_shifted(__global const T *row, int x, int width, int channels, Border border)
{
    uint4 words;
    if (row && x >= 0 && x + LANES <= width * channels) {
        // Rows are padded to whole vectors, so the second one may be read if any of it is needed.
        const uint skip = (uint)x % LANES * BYTES(T);
        __global const uint4 *aligned = (__global const uint4 *)row + (uint)x / LANES;
        words = aligned[0];
        if (skip) {
            uint8 both = (uint8)(words, aligned[1]);
            if (skip & 8)
                both = both.s23456777;
            if (skip & 4)
                both = both.s12345677;
            const uint bits = 8 * (skip & 3);
            words = bits ? both.s0123 >> bits | both.s1234 << (32 - bits) : both.s0123;
        }
    } else {
        words = gather_shifted(row, x, width, channels, border);
    }
    return REINTERPRET(T, words);
}

#endif
