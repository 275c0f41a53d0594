// Correlation with any small matrix. Each sample is loaded and widened once for all of a work-item's
// results. Products are added in raster order, as taps_cpu.cl adds them.
//
// They are of type TERM. A GPU multiplies floats twice as fast, so there that is f32 also for whole
// numbers that it holds exactly; nothing is rounded then, so a fused multiply-add is safe.
//
// Build options: T, CHANNELS, OUT, DIVISION, FITS, RADIUS_X, RADIUS_Y, SUM, TERM.
#include "filters/scale.h"

typedef struct {
    Scale scale;
    TERM weights[(2 * RADIUS_Y + 1) * (2 * RADIUS_X + 1)];
} Matrix;
#define STENCIL_PARAMETERS Matrix

typedef struct {
    VEC(TERM) taps[2 * RADIUS_X + 1];
} RowResult;

INLINE RowResult across(const VEC(T) *taps)
{
    RowResult row;
    UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
        row.taps[x] = CONVERT(TERM, taps[x]);
    return row;
}

INLINE VEC(OUT) down(const RowResult *rows, Matrix matrix)
{
    VEC(TERM) sum = SPLAT(TERM, 0);
    int n = 0;
    UNROLL for (int y = 0; y <= 2 * RADIUS_Y; y++)
        UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
#if IS_FLOAT(TERM) && !IS_FLOAT(SUM)
            sum = fma(rows[y].taps[x], SPLAT(TERM, matrix.weights[n++]), sum);
#else
            sum += rows[y].taps[x] * matrix.weights[n++];
#endif
    return scaled(CONVERT(SUM, sum), matrix.scale);
}

#include "lib/stencil.h"
