// Marks the pixels above `least`; with `suppress`, only those that are at least their four earlier
// neighbours and above the four later ones. The outermost pixels of the memory that the view is a
// part of must then not be above `least`, so that every candidate has its neighbours.

#include "lib/compact.h"

// The vectors at x - 1, x and x + 1.
INLINE void load_three(VEC(T) *taps, __global const T *row, int x, int width)
{
#if ON_CPU
    UNROLL for (int n = 0; n < 3; n++)
        taps[n] = LOAD_BORDERED(T, row, x + n - 1, width, 1, (Border)(0));
#else
    T lanes[LANES + 2];
    lanes[0] = row[max(x - 1, 0)];
    TO_LANES(T, lanes + 1, LOAD(T, row, x, width));
    lanes[LANES + 1] = row[min(x + LANES, width - 1)];
    UNROLL for (int n = 0; n < 3; n++)
        taps[n] = FROM_LANES(T, lanes + n);
#endif
}

__kernel void mark_peaks(VIEW_ARG(result), VIEW_ARG(image), T least, int suppress)
{
    const View marks = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, src.height) FOR_EACH_VECTOR(x, src.width) {
        const VEC(T) centre = LOAD(T, ROW(T, src, y), x, src.width);
        uint bits = LANE_BITS(centre > least);
        if (bits && suppress) {
            VEC(T) above[3], beside[3], below[3];
            load_three(above, ROW(T, src, y - 1), x, src.width);
            load_three(beside, ROW(T, src, y), x, src.width);
            load_three(below, ROW(T, src, y + 1), x, src.width);
            const VEC(T) earlier = MAX(T, MAX(T, above[0], above[1]), MAX(T, above[2], beside[0]));
            const VEC(T) later = MAX(T, MAX(T, below[0], below[1]), MAX(T, below[2], beside[2]));
            bits &= LANE_BITS((centre >= earlier) & (centre > later));
        }
        STORE_MARKS(marks, x, y, bits);
    }
}
