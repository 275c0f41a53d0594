// The extreme of a run of `length` pixels down a column, which starts `before` each pixel, by van
// Herk's method (see extreme_rows.cl). A work-item takes one block of rows, STRIP vectors wide.
//
// Build options: T, LARGEST, STRIP.

#include "morphology/extreme.h"

__kernel void runs_down(VIEW_ARG(result), VIEW_ARG(image), Border border, int before, int length)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int samples = src.width * src.channels;
    const int left = get_global_id(0) * STRIP * LANES, top = get_global_id(1) * length;
    if (left >= samples || top >= dst.height)
        return;
    const int vectors = STRIP == 1 ? 1 : min(STRIP, (samples - left + LANES - 1) / LANES);
    const int bottom = min(top + length, dst.height);
    VEC(T) running[STRIP];

#define RUN_THROUGH(y, then)                                                                      \
    {                                                                                             \
        __global const T *row = BORDERED_ROW(T, src, y, border);                                  \
        for (int n = 0, x = left; n < vectors; n++, x += LANES) {                                 \
            running[n] = EXTREME(running[n],                                                      \
                                 row ? LOAD(T, row, x, samples)                                   \
                                     : LOAD_BORDERED(T, row, x, src.width, src.channels, border)); \
            then;                                                                                 \
        }                                                                                         \
    }

    for (int n = 0; n < vectors; n++)
        running[n] = NEUTRAL;
    for (int y = top + length - 1; y >= top; y--)
        RUN_THROUGH(y - before, if (y < bottom) STORE(T, ROW(T, dst, y), x, samples, running[n]))

    for (int n = 0; n < vectors; n++)
        running[n] = NEUTRAL;
    for (int y = top + 1; y < bottom; y++) {
        __global T *out = ROW(T, dst, y);
        RUN_THROUGH(y - before + length - 1,
                    STORE(T, out, x, samples, EXTREME(running[n], LOAD(T, out, x, samples))))
    }
}
