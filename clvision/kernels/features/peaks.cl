// Local maxima, in two steps: mark what is above a level, then keep the marks that are at least
// their four earlier neighbours and above the four later ones. The second step reads a score only
// where there is a mark, so its cost follows the candidates, and other scores need not exist.
//
// Build options: T.

#include "lib/compact.h"

__kernel void mark_above(VIEW_ARG(result), VIEW_ARG(image), T least)
{
    const View marks = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, src.height) FOR_EACH_VECTOR(x, src.width)
        STORE_MARKS(marks, x, y, LANE_BITS(LOAD(T, ROW(T, src, y), x, src.width) > least));
}

// The marks of pixels first - 1 to first + 32 of a row.
INLINE ulong marks_around(View marks, int first, int y, int width)
{
    if (y < 0 || y >= marks.height)
        return 0;
    __global const uint *row = ROW(uint, marks, y);
    const ulong after = first + 32 < width ? row[first / 32 + 1] & 1 : 0;
    return (first ? row[first / 32 - 1] >> 31 : 0) | (ulong)marks_at(row, first, width) << 1 |
           after << 33;
}

INLINE uint peaks_of(View marks, View scores, int first, int y)
{
    ulong around[3];
    UNROLL for (int n = 0; n < 3; n++)
        around[n] = marks_around(marks, first, y + n - 1, scores.width);
    uint kept = 0;
    for (uint left = around[1] >> 1; left; left &= left - 1) {
        const int bit = 31 - clz(left & -left), x = first + bit;
        const T score = ROW(T, scores, y)[x];
        bool beaten = false;
        UNROLL for (int n = 0; n < 9; n++) {
            // An unmarked neighbour stands for the centre, so that there is no branch to guess.
            const int marked = around[n / 3] >> (bit + n % 3) & 1;
            const T rival = ROW(T, scores, y + marked * (n / 3 - 1))[x + marked * (n % 3 - 1)];
            beaten |= n <= 4 ? rival > score : marked & (rival >= score);
        }
        kept |= (uint)!beaten << bit;
    }
    return kept;
}

__kernel void keep_peaks(VIEW_ARG(result), VIEW_ARG(candidates), VIEW_ARG(image))
{
    const View dst = VIEW(result), marks = VIEW(candidates), scores = VIEW(image);
    FOR_EACH_ROW(y, marks.height) {
        __global const uint *row = ROW(uint, marks, y);
        __global uint *out = ROW(uint, dst, y);
#if ON_CPU
        for (int word = 0; word < marks.width; word++)
            out[word] = 0;
        FOR_EACH_MARKED_WORD(word, row, marks.width)
#else
        FOR_EACH_PIXEL(word, marks.width)
#endif
            out[word] = row[word] ? peaks_of(marks, scores, 32 * word, y) : 0;
    }
}
