// The first and the last `rows` of a strip, which are one row or one slice, for the host to join
// with its neighbours': each pixel's root plus 1, or 0 for the background; and then its value.

#include "regions/runs.h"

__kernel void list_ends(__global u32 *ends, __global const Word *words, __global const u32 *roots,
                        __global const u32 *values, int width, int height, int rows)
{
    FOR_EACH_ROW(n, 2 * rows) {
        FOR_EACH_PIXEL(x, width) {
            const Word word = words[word_index(x, n < rows ? n : height - 2 * rows + n, width)];
            const u32 bit = 1u << x % WORD;
            const u32 root = word.x & bit ? roots[run_at(word, through_lowest(bit))] + 1 : 0;
            ends[(long)n * width + x] = root;
            ends[(2L * rows + n) * width + x] = root ? values[root - 1] : 0;
        }
    }
}
