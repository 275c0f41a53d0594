// Lists marked pixels in raster order: count each row's marks, scan the counts, and let each row
// write from where the scan says. No atomics, so the order never depends on timing.

#include "lib/compact.h"

__kernel void count_marks(__global long *counts, VIEW_ARG(marks), int width)
{
    const View rows = VIEW(marks);
    FOR_EACH_ROW(y, rows.height) {
        __global const uint *row = ROW(uint, rows, y);
        int count = 0;
        FOR_EACH_MARKED_WORD(word, row, rows.width)
            count += popcount(marks_at(row, 32 * word, width));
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
    const View rows = VIEW(marks), src = VIEW(image);
    __global int *values = list + 2 * length;
    FOR_EACH_ROW(y, rows.height) {
        long n = starts[y];
        const long end = y + 1 < rows.height ? min(starts[y + 1], length) : length;
        __global const uint *row = ROW(uint, rows, y);
        for (int word = 0; n < end; word++) {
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
