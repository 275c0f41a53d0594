// What every kernel gets without asking.
//
// The host defines ON_CPU (which schedule to use), LANES (samples in a vector) and ROWS (rows for
// a work-item). With ON_CPU the compiler is Clang and its vector extensions are used; without, all
// is standard OpenCL C 1.2.

// A fused multiply-add rounds once where others round twice, so devices would disagree.
#pragma OPENCL FP_CONTRACT OFF

#define INLINE static inline __attribute__((always_inline))
#define RARELY_CALLED static __attribute__((noinline, unused))
#define UNROLL _Pragma("unroll")

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

#include "lib/intrinsics.h"
#include "lib/types.h"
#include "lib/view.h"
#include "lib/border.h"
#include "lib/schedule.h"
#include "lib/prefetch.h"
#include "lib/vector.h"
#include "lib/convert.h"
