// Packs an image's object pixels into words, numbers the runs, and makes each a set of its own.
// This is the only look at the image.

#include "regions/runs.h"
#include "regions/team.h"

__kernel void find_runs(__global Word *words, __global u32 *parents, __global u32 *run_counts,
                        VIEW_ARG(src), int invert)
{
    TEAM_SHARED(u32, sums);
    const View src = VIEW(src);
    const int y = TEAM_NUMBER;
    __global const T *row = ROW(T, src, y);
    const u32 first = y * row_capacity(src.width);
    u32 next = first;
    for (int left = 0; left < src.width; left += TEAM * WORD) {
        const int x = left + MEMBER * WORD;
        u32 bits = 0, continued = 0;
        if (x < src.width) {
            WORD_WHERE(T, row, x, src.width, != (T)0, nonzero);
            bits = invert ? ~nonzero & low_bits(src.width - x) : nonzero;
            continued = bits & (x > 0 && (row[x - 1] != 0) != invert);
        }
        const u32 run = team_offset(sums, count_bits(starts_of(bits)) - continued, &next);
        if (x < src.width)
            words[word_index(x, y, src.width)] = (Word)(bits, run - continued);
    }
    for (u32 run = first + MEMBER; run < next; run += TEAM)
        parents[run] = run;
    if (MEMBER == 0)
        run_counts[y] = next - first;
}
