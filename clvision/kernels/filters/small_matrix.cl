// Correlation with any matrix of up to 7×7, given row by row. Each image row is loaded and widened
// once, and weighed by every row of the matrix; the compiler drops the products that no result uses.

#include "filters/scale.h"

#define STENCIL_PARAMETERS , __global const SUM *restrict weights SCALE_PARAMETERS
#define STENCIL_ARGUMENTS , weights SCALE_ARGUMENTS

typedef struct {
    VEC(SUM) under[2 * RADIUS_Y + 1];
} RowResult;

INLINE RowResult across(const VEC(T) *taps STENCIL_PARAMETERS)
{
    RowResult row;
    UNROLL for (int y = 0; y <= 2 * RADIUS_Y; y++) {
        row.under[y] = CONVERT(SUM, taps[0]) * *weights++;
        UNROLL for (int x = 1; x <= 2 * RADIUS_X; x++)
            row.under[y] += CONVERT(SUM, taps[x]) * *weights++;
    }
    return row;
}

INLINE VEC(OUT) down(const RowResult *rows STENCIL_PARAMETERS)
{
    VEC(SUM) sum = rows[0].under[0];
    UNROLL for (int y = 1; y <= 2 * RADIUS_Y; y++)
        sum += rows[y].under[y];
    return scaled(sum SCALE_ARGUMENTS);
}

#include "lib/stencil.h"
