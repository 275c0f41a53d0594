// Defines VEC(OUT) LENGTH(VEC(SUM) across, VEC(SUM) down), under the name that LENGTH stands for:
// √(across² + down²), correctly rounded for integers, and clamped to OUT.

#if IS_FLOAT(SUM) || IS_FLOAT(OUT)
#include "gradients/length_f32.inc"
#elif BYTES(OUT) == 1
#include "gradients/length_u8.inc"
#else
#include "gradients/length_integer.inc"
#endif

#undef LENGTH
