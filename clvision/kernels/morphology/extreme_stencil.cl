// Dilation or erosion by a window of up to 5×5. WINDOW has a byte for each row and a bit for each
// pixel. Rows of the window with the same pixels are the same expression, which the compiler
// computes once, so a box comes out separable without being a special case.

#include "morphology/extreme.h"

typedef struct {
    VEC(T) under[2 * RADIUS_Y + 1]; // this image row's extreme under each row of the window
} RowResult;

#define WINDOW_ROW(y) ((WINDOW >> 8 * (y)) & 0xFF)

INLINE RowResult across(const VEC(T) *taps)
{
    RowResult row;
    UNROLL for (int y = 0; y <= 2 * RADIUS_Y; y++) {
        row.under[y] = NEUTRAL;
        bool first = true;
        UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
            if (WINDOW_ROW(y) >> x & 1) {
                row.under[y] = first ? taps[x] : EXTREME(row.under[y], taps[x]);
                first = false;
            }
    }
    return row;
}

INLINE VEC(T) down(const RowResult *rows)
{
    VEC(T) extreme = rows[0].under[0];
    UNROLL for (int y = 1; y <= 2 * RADIUS_Y; y++)
        extreme = EXTREME(extreme, rows[y].under[y]);
    return extreme;
}

#include "lib/stencil.h"
