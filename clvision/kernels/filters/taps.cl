// Correlation with a matrix of any size, as a list of its weights that are not 0. `places` has each
// one's (samples across, rows down). The result may be taller than the image.

#include "filters/scale.h"
#include "lib/shifted.h"

// A tap's row is found once for a strip of vectors that stays in registers.
#define STRIP (ON_CPU ? 8 : 1)

__kernel void weigh_taps(VIEW_ARG(result), VIEW_ARG(image), Border border, __global const int *places,
                         __global const SUM *weights, int count SCALE_PARAMETERS)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int samples = dst.width * dst.channels;
    FOR_EACH_ROW(y, dst.height) FOR_EACH_STEP(x, samples, STRIP * LANES) {
        VEC(SUM) sums[STRIP];
        UNROLL for (int n = 0; n < STRIP; n++)
            sums[n] = SPLAT(SUM, 0);
        for (int tap = 0; tap < count; tap++) {
            __global const T *row = BORDERED_ROW(T, src, y + places[2 * tap + 1], border);
            const int at = x + places[2 * tap];
            const SUM weight = weights[tap];
#if ON_CPU
            if (LIKELY(row && at >= 0 && at + STRIP * LANES <= samples)) {
                UNROLL for (int n = 0; n < STRIP; n++)
                    sums[n] += CONVERT(SUM, LOAD_AT(T, row + at + n * LANES)) * weight;
            } else {
                T span[STRIP * LANES];
                JOIN(gather_, T)(span, min(STRIP * LANES, samples - x), row, at, src.width, src.channels, border);
                UNROLL for (int n = 0; n < STRIP; n++)
                    sums[n] += CONVERT(SUM, FROM_LANES(T, span + n * LANES)) * weight;
            }
#else
            sums[0] += CONVERT(SUM, load_shifted(row, at, src.width, src.channels, border)) * weight;
#endif
        }
        UNROLL for (int n = 0; n < STRIP; n++)
            STORE(OUT, ROW(OUT, dst, y), x + n * LANES, samples, scaled(sums[n] SCALE_ARGUMENTS));
    }
}
