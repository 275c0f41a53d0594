// The length of (x, y), or with L1 the sum of their sizes. SUM has room for both.

#define LENGTH LOCAL(length_of)
#include "gradients/length.inc"

INLINE VEC(OUT) STAGE(VEC(T) across, VEC(T2) down)
{
    const VEC(SUM) x = CONVERT(SUM, across), y = CONVERT(SUM, down);
#if !L1
    return LOCAL(length_of)(x, y);
#elif IS_FLOAT(SUM)
    const VEC(f32) sum = EACH_F32(fabs, x) + EACH_F32(fabs, y);
    return ROUND_TO(OUT, sum, false);
#else
    return SATURATE(OUT, SUM, MAX(SUM, x, -x) + MAX(SUM, y, -y));
#endif
}
