// Dilation or erosion by a window of up to 5×5. WINDOW has a byte for each row and a bit for each
// pixel. Rows of the window with the same pixels are the same expression, which the compiler
// computes once, so a box comes out separable without being a special case.
//
// Build options: T, CHANNELS, OUT, LARGEST, RADIUS_X, RADIUS_Y, WINDOW.

#include "morphology/extreme.h"

#if ON_CPU || BYTES(T) == 4

typedef VEC(T) Taps;
#define extreme_of EXTREME
#define unpaired

#else

#include "lib/pairs.h"
#define STENCIL_PAIR ordered_pair
typedef Pairs Taps;

INLINE Taps extreme_of(Taps a, Taps b)
{
    uint first[PAIRS], second[PAIRS];
    TO_PAIRS(first, a), TO_PAIRS(second, b);
    UNROLL for (int n = 0; n < PAIRS; n++)
        first[n] = EXTREME_HALVES(first[n], second[n]);
    return FROM_PAIRS(first);
}

#endif

typedef struct {
    Taps under[2 * RADIUS_Y + 1]; // this image row's extreme under each row of the window
} RowResult;

#define WINDOW_ROW(y) ((WINDOW >> 8 * (y)) & 0xFF)

INLINE RowResult across(const Taps *taps)
{
    RowResult row;
    UNROLL for (int y = 0; y <= 2 * RADIUS_Y; y++) {
        row.under[y] = taps[0];
        UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
            if (WINDOW_ROW(y) >> x & 1)
                row.under[y] = WINDOW_ROW(y) % (1 << x) ? extreme_of(row.under[y], taps[x]) : taps[x];
    }
    return row;
}

INLINE VEC(T) down(const RowResult *rows)
{
    Taps extreme = rows[0].under[0];
    UNROLL for (int y = 1; y <= 2 * RADIUS_Y; y++)
        if (WINDOW_ROW(y))
            extreme = WINDOW % (1ul << 8 * y) ? extreme_of(extreme, rows[y].under[y]) : rows[y].under[y];
    return unpaired(extreme);
}

#include "lib/stencil.h"
