// The first and the last row of a strip, for the host to join with its neighbours': two rows of
// each pixel's root plus 1, or 0 for the background, and then two of that root's value.

#include "regions/runs.h"

__kernel void list_ends(__global u32 *ends, __global const Word *words, __global const u32 *roots,
                        __global const u32 *values, int width, int height)
{
    FOR_EACH_ROW(end, 2) {
        FOR_EACH_PIXEL(x, width) {
            const Word word = words[word_index(x, end * (height - 1), width)];
            const u32 bit = 1u << x % WORD;
            const u32 root = word.x & bit ? roots[run_at(word, through_lowest(bit))] + 1 : 0;
            ends[end * width + x] = root;
            ends[(2 + end) * width + x] = root ? values[root - 1] : 0;
        }
    }
}
