// The median of a small window, by minima and maxima alone. ops/morphology/_network.py writes them
// into `network`: on whole vectors for a CPU, and on single lanes for a GPU, where neighbours across
// can then share work as those below do.

#include "morphology/median_key.h"

#if ON_CPU
typedef VEC(ORDERED) Key;
#define LOWER(a, b) MIN(ORDERED, a, b)
#define HIGHER(a, b) MAX(ORDERED, a, b)
#else
#if BYTES(T) < 4
typedef int Key;
#else
typedef ORDERED Key;
#endif
#define LOWER(a, b) min(a, b)
#define HIGHER(a, b) max(a, b)
#endif

typedef struct {
    VEC(ORDERED) taps[2 * RADIUS_X + 1];
} RowResult;

INLINE RowResult across(const VEC(T) *taps)
{
    RowResult row;
    UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++) {
        const VEC(ORDERED) bits = REINTERPRET(ORDERED, taps[x]);
        row.taps[x] = TO_ORDERED(bits, SPLAT(ORDERED, INT_MAX));
    }
    return row;
}

INLINE void network(VEC(ORDERED) *medians, const RowResult *rows)
{
    NETWORK;
}

INLINE void down_together(VEC(T) *values, const RowResult *rows)
{
    VEC(ORDERED) medians[ROWS];
    network(medians, rows);
    UNROLL for (int r = 0; r < ROWS; r++)
        values[r] = REINTERPRET(T, FROM_ORDERED(medians[r]));
}

#define STENCIL_TOGETHER
#include "lib/stencil.h"
