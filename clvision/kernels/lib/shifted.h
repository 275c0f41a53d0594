// LOAD_BORDERED for T, at the speed of aligned loads. A GPU reads an unaligned vector a sample at a
// time, so there it is cut out of the aligned words around it. LANES must be the default for T.

#if ON_CPU

#define load_shifted(row, x, width, channels, border)                                             \
    LOAD_BORDERED(T, row, x, width, channels, border)

#else

#include "lib/words.h"

INLINE VEC(T) load_shifted(__global const T *row, int x, int width, int channels, Border border)
{
    const int samples = width * channels, last = (samples - 1) / LANES;
    uint words[4] = {0, 0, 0, 0};
    if (row) {
        // Rows are padded to whole vectors. What a clamped load gets wrong is mended below.
        const uint skip = (x & (LANES - 1)) * BYTES(T);
        const int first = (x & -LANES) / LANES;
        __global const uint4 *aligned = (__global const uint4 *)row;
        uint4 shifted = aligned[clamp(first, 0, last)];
        if (skip) {
            uint8 both = (uint8)(shifted, aligned[clamp(first + 1, 0, last)]);
            if (skip & 8)
                both = both.s23456777;
            if (skip & 4)
                both = both.s12345677;
            const uint bits = 8 * (skip & 3);
            shifted = both.s0123 >> bits | both.s1234 << 1 << (31 - bits);
        }
        vstore4(shifted, 0, words);
    }
    if (!row || x < 0 || x + LANES > samples) {
        const int from = row && x >= 0 ? max(x, samples) : x;
        const int to = row && x + LANES <= samples ? min(x + LANES, 0) : x + LANES;
        int channel = modulo(from, channels), pixel = (from - channel) / channels;
        for (int at = from; at < to; at++) {
            set_sample(words, 4, at - x,
                       BORDERED_SAMPLE(T, row, pixel, channel, width, channels, border));
            if (++channel == channels)
                channel = 0, pixel++;
        }
    }
    return REINTERPRET(T, vload4(0, words));
}

#endif
