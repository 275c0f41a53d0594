// The schedule for a small window whose size is known at build time. A kernel states its
// arithmetic and then includes this file, which supplies the kernel `stencil`:
//
//   T, OUT, CHANNELS, RADIUS_X, RADIUS_Y       build options
//   RowResult                                  what one row of the window comes to
//   RowResult across(const VEC(T) *taps)       from its 2 RADIUS_X + 1 taps, left to right
//   VEC(OUT) down(const RowResult *rows)       the result, from 2 RADIUS_Y + 1 rows, top to bottom
//
// On a GPU a kernel may name one of lib/pairs.h's ways to make a pair as STENCIL_PAIR. Its taps are
// then Pairs.
//
// To share work between rows of the result, define STENCIL_TOGETHER and, in place of `down`,
// `void down_together(VEC(OUT) *results, const RowResult *rows)`, which makes ROWS of them.
//
// For one more kernel argument, usually a struct, define STENCIL_PARAMETERS as its type; `down`
// then gets it last. A work-item makes ROWS rows, which share the work of `across`.

#define TAPS (2 * RADIUS_X + 1)
#define REACH (RADIUS_X * CHANNELS)
#define SOURCE_ROWS (ROWS + 2 * RADIUS_Y)

#ifdef STENCIL_PARAMETERS
typedef STENCIL_PARAMETERS Parameters;
#else
typedef int Parameters;
#endif

#ifndef STENCIL_TOGETHER
INLINE VEC(OUT) result_of(const RowResult *rows, Parameters parameters)
{
#ifdef STENCIL_PARAMETERS
    return down(rows, parameters);
#else
    return down(rows);
#endif
}
#endif

// Each supplies `apply_stencil`.
#if ON_CPU
#include "lib/stencil_cpu.h"
#else
#include "lib/stencil_gpu.h"
#endif

#ifdef STENCIL_PARAMETERS
__kernel void stencil(VIEW_ARG(result), VIEW_ARG(image), Border border, Parameters parameters)
{
    apply_stencil(VIEW(result), VIEW(image), border, parameters);
}
#else
__kernel void stencil(VIEW_ARG(result), VIEW_ARG(image), Border border)
{
    apply_stencil(VIEW(result), VIEW(image), border, 0);
}
#endif
