// The extreme of an image at a list of offsets; ops/morphology/_large.py builds large windows from
// this. A tap is (samples across, rows down). With `merge`, what the result holds takes part.
//
// Build options: T, LARGEST.

#include "morphology/extreme.h"
#include "lib/shifted.h"

#if ON_CPU

// A tap's row is found once for a strip of vectors that stays in registers.
#define STRIP 8

__kernel void extreme_of_taps(VIEW_ARG(result), VIEW_ARG(image), Border border,
                              __global const int *taps, int count, int merge)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int y = FIRST_ROW, samples = dst.width * dst.channels;
    __global T *out = ROW(T, dst, y);

    for (int x = 0; x < samples; x += STRIP * LANES) {
        VEC(T) extremes[STRIP];
        UNROLL for (int n = 0; n < STRIP; n++)
            extremes[n] = NEUTRAL;
        const int wanted = min(STRIP * LANES, samples - x);
        for (int tap = 0; tap < count; tap++) {
            __global const T *row = BORDERED_ROW(T, src, y + taps[2 * tap + 1], border);
            const int at = x + taps[2 * tap];
            if (LIKELY(row && at >= 0 && at + STRIP * LANES <= src.width * src.channels)) {
                UNROLL for (int n = 0; n < STRIP; n++)
                    extremes[n] = EXTREME(extremes[n], LOAD_AT(T, row + at + n * LANES));
            } else {
                T span[STRIP * LANES];
                JOIN(gather_, T)(span, wanted, row, at, src.width, src.channels, border);
                UNROLL for (int n = 0; n < STRIP; n++)
                    extremes[n] = EXTREME(extremes[n], FROM_LANES(T, span + n * LANES));
            }
        }
        UNROLL for (int n = 0; n < STRIP; n++) {
            const int at = x + n * LANES;
            if (at < samples)
                STORE(T, out, at, samples,
                      merge ? EXTREME(extremes[n], LOAD(T, out, at, samples)) : extremes[n]);
        }
    }
}

#else

__kernel void extreme_of_taps(VIEW_ARG(result), VIEW_ARG(image), Border border,
                              __global const int *taps, int count, int merge)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int samples = dst.width * dst.channels;
    FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(x, samples) {
        __global T *out = ROW(T, dst, y);
        VEC(T) extreme = merge ? LOAD(T, out, x, samples) : NEUTRAL;
        for (int tap = 0; tap < count; tap++) {
            __global const T *row = BORDERED_ROW(T, src, y + taps[2 * tap + 1], border);
            extreme = EXTREME(extreme, load_shifted(row, x + taps[2 * tap], src.width, src.channels,
                                                    border));
        }
        STORE(T, out, x, samples, extreme);
    }
}

#endif
