// Lists marked pixels in raster order: count each row's marks, scan the counts, and let each row
// write from where the scan says. No atomics, so the order never depends on timing.
//
// Build options: SCANNERS, TEAM.

#include "lib/compact.h"

// A group of TEAM work-items takes ROWS rows, and each has a share of a row's words.
#define MEMBER ((int)get_local_id(0))
#define SHARE(rows) (((rows).width + TEAM - 1) / TEAM)

INLINE int marks_in_share(View rows, int y, int width)
{
    const int first = MEMBER * SHARE(rows), words = min(SHARE(rows), rows.width - first);
    __global const uint *row = ROW(uint, rows, y);
    int count = 0;
#if ON_CPU
    FOR_EACH_MARKED_WORD(word, row, words)
#else
    for (int word = first; word < first + words; word++)
#endif
        count += popcount(marks_at(row, 32 * word, width));
    return count;
}

// The sum of `count` over the members before this one.
INLINE int sum_before(__local int *counts, int count)
{
#if ON_CPU
    return 0;
#else
    counts[MEMBER] = count;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    UNROLL for (int n = 0; n < TEAM; n++)
        sum += n < MEMBER ? counts[n] : 0;
    return sum;
#endif
}

#if ON_CPU
#define FOR_EACH_OWN_ROW(y, rows) FOR_EACH_ROW(y, rows.height)
#else
#define FOR_EACH_OWN_ROW(y, rows) const int y = FIRST_ROW;
#endif

__kernel void count_marks(__global long *counts, VIEW_ARG(marks), int width)
{
    __local int shares[TEAM];
    const View rows = VIEW(marks);
    FOR_EACH_OWN_ROW(y, rows) {
        const int own = marks_in_share(rows, y, width), count = own + sum_before(shares, own);
        if (MEMBER == TEAM - 1)
            counts[y] = count;
    }
}

// One work-group. Each count becomes the sum of those before it.
__kernel void scan_counts(__global long *total, __global long *counts, int length)
{
    __local long sums[SCANNERS];
    const int item = get_local_id(0), share = (length + SCANNERS - 1) / SCANNERS;
    const int begin = item * share, end = min(begin + share, length);
    long sum = 0;
    for (int n = begin; n < end; n++)
        sum += counts[n];
    sums[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    long before = 0;
    for (int n = 0; n < item; n++)
        before += sums[n];
    for (int n = begin; n < end; n++) {
        const long count = counts[n];
        counts[n] = before;
        before += count;
    }
    if (item == SCANNERS - 1)
        *total = before;
}

// `list` is `length` x's, as many y's, and as many samples of `bytes` each.
__kernel void list_marks(__global int *restrict list, long length, __global const long *starts,
                         VIEW_ARG(marks), VIEW_ARG(image), int bytes, int left, int top)
{
    __local int shares[TEAM];
    const View rows = VIEW(marks), src = VIEW(image);
    __global int *values = list + 2 * length;
    FOR_EACH_OWN_ROW(y, rows) {
        const int own = ON_CPU ? 0 : marks_in_share(rows, y, src.width);
        long n = starts[y] + sum_before(shares, own);
        const long end = min(!ON_CPU ? n + own : y + 1 < rows.height ? starts[y + 1] : length, length);
        __global const uint *row = ROW(uint, rows, y);
        for (int word = MEMBER * SHARE(rows); n < end; word++) {
            word = next_marked(row, word, rows.width);
            for (uint bits = marks_at(row, 32 * word, src.width); bits && n < end;
                 bits &= bits - 1, n++) {
                const int x = 32 * word + 31 - clz(bits & -bits);
                list[n] = left + x;
                list[length + n] = top + y;
                if (bytes == 1)
                    ((__global uchar *)values)[n] = SAMPLE(uchar, src, x, y, 0);
                else if (bytes == 2)
                    ((__global ushort *)values)[n] = SAMPLE(ushort, src, x, y, 0);
                else
                    values[n] = SAMPLE(int, src, x, y, 0);
            }
        }
    }
}
