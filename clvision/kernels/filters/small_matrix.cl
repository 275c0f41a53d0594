// Correlation with any matrix of up to 7×7 on a GPU. Each sample is loaded and widened once for all
// of a work-item's results. Products are added in raster order, as taps_cpu.cl adds them.

#include "filters/scale.h"

#define STENCIL_PARAMETERS , __global const SUM *restrict weights SCALE_PARAMETERS
#define STENCIL_ARGUMENTS , weights SCALE_ARGUMENTS

typedef struct {
    VEC(SUM) taps[2 * RADIUS_X + 1];
} RowResult;

INLINE RowResult across(const VEC(T) *taps STENCIL_PARAMETERS)
{
    RowResult row;
    UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
        row.taps[x] = CONVERT(SUM, taps[x]);
    return row;
}

INLINE VEC(OUT) down(const RowResult *rows STENCIL_PARAMETERS)
{
    VEC(SUM) sum = SPLAT(SUM, 0);
    UNROLL for (int y = 0; y <= 2 * RADIUS_Y; y++)
        UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
            sum += rows[y].taps[x] * *weights++;
    return scaled(sum SCALE_ARGUMENTS);
}

#include "lib/stencil.h"
