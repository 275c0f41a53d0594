// Correlation with any small matrix. Each sample is loaded and widened once for all of a work-item's
// results. Products are added in raster order, as taps_cpu.cl adds them.
//
// They are of type TERM. A GPU multiplies floats twice as fast, so there that is f32 also for whole
// numbers that it holds exactly; nothing is rounded then, so a fused multiply-add is safe.
#include "filters/scale.h"

#define STENCIL_PARAMETERS , __global const TERM *restrict weights SCALE_PARAMETERS
#define STENCIL_ARGUMENTS , weights SCALE_ARGUMENTS

typedef struct {
    VEC(TERM) taps[2 * RADIUS_X + 1];
} RowResult;

INLINE RowResult across(const VEC(T) *taps STENCIL_PARAMETERS)
{
    RowResult row;
    UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
        row.taps[x] = CONVERT(TERM, taps[x]);
    return row;
}

INLINE VEC(OUT) down(const RowResult *rows STENCIL_PARAMETERS)
{
    VEC(TERM) sum = SPLAT(TERM, 0);
    UNROLL for (int y = 0; y <= 2 * RADIUS_Y; y++)
        UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
#if IS_FLOAT(TERM) && !IS_FLOAT(SUM)
            sum = fma(rows[y].taps[x], SPLAT(TERM, *weights++), sum);
#else
            sum += rows[y].taps[x] * *weights++;
#endif
    return scaled(CONVERT(SUM, sum) SCALE_ARGUMENTS);
}

#include "lib/stencil.h"
