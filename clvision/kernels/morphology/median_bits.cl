// median_bits.h's method for a window of ACROSS × DOWN words, few enough that the candidates stay
// in registers. TOGETHER of a quad's four results are found at once.
//
// Build options: T, ACROSS, DOWN, TOGETHER.

#include "morphology/median_bits.h"

#define COUNT (ACROSS * DOWN)

#if ON_CPU
// The candidates do not all fit a CPU's registers, so unrolling would only lengthen the build.
#define FOR_EACH_RESULT(k) _Pragma("unroll 1") for (int k = 0; k < TOGETHER; k++)

// Vectors have no instruction for this. Each byte gets its own count, which `total` adds up.
INLINE Word count_in_lanes(Word word)
{
    word -= word >> 1 & 0x55555555;
    word = (word & 0x33333333) + (word >> 2 & 0x33333333);
    return (word + (word >> 4)) & 0x0F0F0F0F;
}

INLINE Word by_halves(Word bytes) { return (bytes & 0x00FF00FF) + (bytes >> 8 & 0x00FF00FF); }

INLINE Word total(Word ones, Word twos)
{
    const Word halves = COUNT < 32 ? by_halves(ones + 2 * twos) : by_halves(ones) + 2 * by_halves(twos);
    return (halves & 0xFFFF) + (halves >> 16);
}
#else
#define FOR_EACH_RESULT(k) UNROLL for (int k = 0; k < TOGETHER; k++)
#define count_in_lanes popcount
#define total(ones, twos) ((ones) + 2 * (twos))
#endif

// Counting is dearer than logic, so words are first added two at a time, and only carries counted.
INLINE Word count_common(const Word *candidates, const Word *plane)
{
    Word sum = candidates[0] & plane[0], twos = 0;
    UNROLL for (int n = 1; n + 1 < COUNT; n += 2) {
        const Word a = candidates[n] & plane[n], b = candidates[n + 1] & plane[n + 1];
        twos += count_in_lanes((a & b) | (sum & (a ^ b)));
        sum ^= a ^ b;
    }
    Word ones = count_in_lanes(sum);
    if (COUNT % 2 == 0)
        ones += count_in_lanes(candidates[COUNT - 1] & plane[COUNT - 1]);
    return total(ones, twos);
}

__kernel void median_bits(VIEW_ARG(result), VIEW_ARG(sliced), __global const uint *masks, int higher)
{
    const View dst = VIEW(result), planes = VIEW(sliced);
    const int channel = get_global_id(2);
    if (2 * FIRST_ROW >= dst.height || channel >= dst.channels)
        return;

    FOR_EACH_STEP(x, dst.width, 2 * QUADS) {
        __global const uint *first = first_word(planes, dst.channels, channel, x);
        _Pragma("unroll 1") for (int corner = 0; corner < 4; corner += TOGETHER) {
            Word candidates[TOGETHER][COUNT], key[TOGETHER], above[TOGETHER];
            FOR_EACH_RESULT(k) {
                key[k] = 0, above[k] = higher;
                UNROLL for (int n = 0; n < COUNT; n++)
                    candidates[k][n] = masks[(corner + k) * COUNT + n];
            }
            _Pragma("unroll 1") for (int bit = BITS - 1; bit >= 0; bit--) {
                Word plane[COUNT];
                UNROLL for (int n = 0; n < COUNT; n++)
                    plane[n] = plane_word(planes, first, x, n % ACROSS, n / ACROSS, bit);
                FOR_EACH_RESULT(k) {
                    const Word lacks = decide(key + k, above + k, count_common(candidates[k], plane));
                    UNROLL for (int n = 0; n < COUNT; n++)
                        candidates[k][n] &= plane[n] ^ lacks;
                }
            }
            FOR_EACH_RESULT(k)
                store_keys(dst, x, channel, corner + k, key[k]);
        }
    }
}
