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
// For more kernel arguments, define STENCIL_PARAMETERS (", float scale") and STENCIL_ARGUMENTS
// (", scale"); both functions then get them too. A work-item makes ROWS rows, which share the work
// of `across`.

#ifndef STENCIL_PARAMETERS
#define STENCIL_PARAMETERS
#define STENCIL_ARGUMENTS
#endif

#define TAPS (2 * RADIUS_X + 1)
#define REACH (RADIUS_X * CHANNELS)
#define SOURCE_ROWS (ROWS + 2 * RADIUS_Y)

#if ON_CPU
#include "lib/stencil_cpu.h"
#else
#include "lib/stencil_gpu.h"
#endif
