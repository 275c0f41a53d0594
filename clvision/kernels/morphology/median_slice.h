// Cuts an image, with its border, into bit planes. A word holds one bit of the keys of 16×2 pixels,
// column by column, so that a shift moves it sideways. Row j of `planes` is rows 2j and 2j + 1 of
// a channel, channel after channel; along it come the BITS words of each 16 columns, lowest first.

#include "morphology/median_key.h"

// Swaps bit b of word k with bit k of word b, in each field of BITS bits.
INLINE void transpose_bits(uint *words)
{
    UNROLL for (int half_way = BITS / 2; half_way > 0; half_way /= 2) {
        const uint low_bits = UINT_MAX / ((1u << half_way) + 1);
        UNROLL for (int k = 0; k < BITS; k++)
            if (!(k & half_way)) {
                const uint differing = (words[k] >> half_way ^ words[k | half_way]) & low_bits;
                words[k] ^= differing << half_way;
                words[k | half_way] ^= differing;
            }
    }
}

__kernel void slice(VIEW_ARG(planes), VIEW_ARG(image), Border border, int left, int top)
{
    const View dst = VIEW(planes), src = VIEW(image);
    if (FIRST_ROW >= dst.height)
        return;
    const int channels = src.channels, pairs = dst.height / channels;
    const int channel = FIRST_ROW / pairs, y = FIRST_ROW % pairs * 2 - top;
    __global const T *upper = BORDERED_ROW(T, src, y, border);
    __global const T *lower = BORDERED_ROW(T, src, y + 1, border);

    FOR_EACH_PIXEL(block, dst.width / BITS) {
        const int x = 16 * block - left;
        uint words[BITS];
        UNROLL for (int k = 0; k < BITS; k++)
            words[k] = 0;
        if (LIKELY(upper && lower && x >= 0 && x + 16 <= src.width)) {
            UNROLL for (int n = 0; n < 32; n++) {
                const T value = (n % 2 ? lower : upper)[(x + n / 2) * channels + channel];
                words[n % BITS] |= to_key(value) << n / BITS * BITS;
            }
        } else {
            _Pragma("unroll 1") for (int n = 0; n < 32; n++) {
                const T value = BORDERED_SAMPLE(T, n % 2 ? lower : upper, x + n / 2, channel,
                                                src.width, channels, border);
                UNROLL for (int k = 0; k < BITS; k++)
                    words[k] |= k == n % BITS ? to_key(value) << n / BITS * BITS : 0;
            }
        }
        transpose_bits(words);
        __global uint *out = ROW(uint, dst, FIRST_ROW) + (long)block * BITS;
        UNROLL for (int k = 0; k < BITS; k += 4) {
#if ON_CPU
            out[k] = words[k], out[k + 1] = words[k + 1];
            out[k + 2] = words[k + 2], out[k + 3] = words[k + 3];
#else
            *(__global uint4 *)(out + k) = vload4(0, words + k);
#endif
        }
    }
}
