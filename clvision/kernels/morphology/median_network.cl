// The median of a small window, by minima and maxima alone. ops/morphology/_network.py writes them
// into `network`: on whole vectors for a CPU, and on single lanes or pairs for a GPU, where
// neighbours across can then share work as those below do.
//
// Build options: T, CHANNELS, OUT, RADIUS_X, RADIUS_Y.

#include "morphology/median_key.h"

#if ON_CPU
typedef VEC(ORDERED) Taps, Key;
#define LOWER(a, b) MIN(ORDERED, a, b)
#define HIGHER(a, b) MAX(ORDERED, a, b)
#elif BYTES(T) == 4
typedef VEC(ORDERED) Taps;
typedef ORDERED Key;
#define LOWER min
#define HIGHER max
#else
#include "lib/pairs.h"
#define STENCIL_PAIR ordered_pair
typedef Pairs Taps;
typedef uint Key;
#define LOWER min_halves
#define HIGHER max_halves
#endif

typedef struct {
    Taps taps[2 * RADIUS_X + 1];
} RowResult;

#ifdef STENCIL_PAIR
#define SAMPLES Taps
#define TO_TAPS(samples) (samples)
#define FROM_TAPS unpaired
#else
#define SAMPLES VEC(T)
#define TO_TAPS(samples) TO_ORDERED(REINTERPRET(ORDERED, samples), SPLAT(ORDERED, INT_MAX))
#define FROM_TAPS(taps) REINTERPRET(T, FROM_ORDERED(taps))
#endif

INLINE RowResult across(const SAMPLES *samples)
{
    RowResult row;
    UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
        row.taps[x] = TO_TAPS(samples[x]);
    return row;
}

INLINE void network(Taps *medians, const RowResult *rows)
{
    NETWORK;
}

INLINE void down_together(VEC(T) *values, const RowResult *rows)
{
    Taps medians[ROWS];
    network(medians, rows);
    UNROLL for (int r = 0; r < ROWS; r++)
        values[r] = FROM_TAPS(medians[r]);
}

#define STENCIL_TOGETHER
#include "lib/stencil.h"
