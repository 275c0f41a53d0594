// The extreme of a run of LENGTH pixels along a row, which starts BEFORE each pixel, for a GPU.
// Runs double in length at each level. A GPU works a lane at a time, so neighbouring lanes ask for
// the same shorter runs, and the compiler computes each once.
//
// Build options: T, CHANNELS, OUT, BEFORE, LARGEST, LENGTH, RADIUS_X, RADIUS_Y.

#include "morphology/extreme.h"

typedef VEC(T) RowResult;

INLINE RowResult across(const VEC(T) *taps)
{
    VEC(T) runs[LENGTH];
    UNROLL for (int n = 0; n < LENGTH; n++)
        runs[n] = taps[RADIUS_X - BEFORE + n];
    UNROLL for (int level = 0; level < 6; level++) {
        const int step = 2 << level <= LENGTH ? 1 << level : LENGTH - (1 << level);
        UNROLL for (int n = 0; n < LENGTH; n++)
            if (step > 0 && n + step + (1 << level) <= LENGTH)
                runs[n] = EXTREME(runs[n], runs[n + step]);
    }
    return runs[0];
}

INLINE VEC(T) down(const RowResult *rows)
{
    return rows[0];
}

#include "lib/stencil.h"
