// Canny's first pass: each sample's gradient, as edge.h says. With L2 its strength is the square of
// its length; with AS_FLOAT that is too large for an integer, or the samples are floats.
//
// Build options: T, CHANNELS, OUT, AS_FLOAT, DERIVE, L2, PAIRED_SUM, PARTS_FIT_S16, RADIUS_X,
// RADIUS_Y, SMOOTH, SUM.

#include "gradients/edge.h"
#include "gradients/derivatives.h"

// x × tan 22.5°, rounded down. The constant has OpenCV's 15 bits, so that edges equal OpenCV's.
INLINE VEC(SUM) sector_height(VEC(SUM) x)
{
#if IS_FLOAT(SUM)
    return x * 0.41421356f;
#elif BYTES(SUM) == 2
    return CONVERT(SUM, CONVERT(u32, REINTERPRET(u16, x)) * 27146u >> 16);
#elif BYTES(T) == 1
    return CONVERT(SUM, REINTERPRET(u32, x) * 13573u >> 15);
#else
    return (x >> 15) * 13573 + ((x & 0x7FFF) * 13573 >> 15);
#endif
}

INLINE VEC(OUT) strength_of(VEC(SUM) x, VEC(SUM) y)
{
#if AS_FLOAT
    const VEC(f32) a = CONVERT(f32, x), b = CONVERT(f32, y), strength = L2 ? a * a + b * b : a + b;
    return strength == strength ? REINTERPRET(s32, strength) & ~DIRECTION_BITS : SPLAT(s32, 0);
#else
    const VEC(OUT) a = CONVERT(OUT, x), b = CONVERT(OUT, y);
    return (L2 ? a * a + b * b : a + b) << (OUT)2;
#endif
}

INLINE VEC(OUT) down(const RowResult *rows)
{
    const VEC(SUM) signed_x = derivative_x(rows), signed_y = derivative_y(rows);
    const VEC(SUM) x = MAX(SUM, signed_x, -signed_x), y = MAX(SUM, signed_y, -signed_y);
    const VEC(SUM) height = sector_height(x);
    // A vector's "true" is -1.
    VEC(MASK(SUM)) direction = (MASK(SUM))DOWN_RIGHT - ((signed_x < (SUM)0) ^ (signed_y < (SUM)0));
    direction = y - x - x > height ? SPLAT(MASK(SUM), DOWN) : direction;
    direction = y > height ? direction : SPLAT(MASK(SUM), ACROSS);
    return strength_of(x, y) | CONVERT(OUT, direction);
}

#include "lib/stencil.h"
