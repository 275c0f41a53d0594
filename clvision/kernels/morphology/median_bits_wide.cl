// median_bits.h's method on a GPU, for a window of `across` × `down` words that no registers would
// hold. The candidates are not kept, but found again for each bit from the planes above it.
//
// Build options: T.

#include "morphology/median_bits.h"

__kernel void median_bits_wide(VIEW_ARG(result), VIEW_ARG(sliced), __global const uint *masks,
                               int higher, int across, int down, int top)
{
    const View dst = VIEW(result);
    View planes = VIEW(sliced);
    planes.first += top / 2 * planes.stride_y;
    const int channel = get_global_id(2);
    if (2 * FIRST_ROW >= dst.height || channel >= dst.channels)
        return;

    FOR_EACH_STEP(x, dst.width, 2) {
        __global const uint *first = first_word(planes, dst.channels, channel, x);
        Word key[4] = {0, 0, 0, 0}, above[4] = {higher, higher, higher, higher};
        for (int bit = BITS - 1; bit >= 0; bit--) {
            Word ones[4] = {0, 0, 0, 0};
            for (int j = 0, n = 0; j < down; j++)
                for (int i = 0; i < across; i++, n++) {
                    const Word plane = plane_word(planes, first, x, i, j, bit);
                    Word left[4];
                    UNROLL for (int k = 0; k < 4; k++)
                        left[k] = masks[k * across * down + n] & plane;
                    // Few pixels agree with the median for long, so most words end early.
                    for (int known = BITS - 1; known > bit && (left[0] | left[1] | left[2] | left[3]);
                         known--) {
                        const Word earlier = plane_word(planes, first, x, i, j, known);
                        UNROLL for (int k = 0; k < 4; k++)
                            left[k] &= earlier ^ ((key[k] >> (known - bit - 1) & 1) - 1);
                    }
                    UNROLL for (int k = 0; k < 4; k++)
                        ones[k] += popcount(left[k]);
                }
            UNROLL for (int k = 0; k < 4; k++)
                decide(key + k, above + k, ones[k]);
        }
        UNROLL for (int k = 0; k < 4; k++)
            store_keys(dst, x, channel, k, key[k]);
    }
}
