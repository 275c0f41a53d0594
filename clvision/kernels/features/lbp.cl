// Local binary patterns. Bit 0 is the north-west neighbour, and the rest follow clockwise.
// The neighbours on the axes are RADIUS_X away, and the diagonal ones DIAGONAL.
//
// Build options: T, CHANNELS, OUT, DIAGONAL, MODIFIED, RADIUS_X, RADIUS_Y, UNIFORM.

typedef struct {
    VEC(T) taps[2 * RADIUS_X + 1];
} RowResult;

INLINE RowResult across(const VEC(T) *taps)
{
    RowResult row;
    UNROLL for (int x = 0; x <= 2 * RADIUS_X; x++)
        row.taps[x] = taps[x];
    return row;
}

#define AT(dx, dy) rows[RADIUS_Y + (dy)].taps[RADIUS_X + (dx)]

#if IS_FLOAT(T)
#define SUM f32
#elif BYTES(T) == 1
#define SUM s16
#else
#define SUM s32
#endif

INLINE VEC(u8) down(const RowResult *rows)
{
    const VEC(T) ring[8] = {
        AT(-DIAGONAL, -DIAGONAL), AT(0, -RADIUS_Y), AT(DIAGONAL, -DIAGONAL), AT(RADIUS_X, 0),
        AT(DIAGONAL, DIAGONAL),   AT(0, RADIUS_Y),  AT(-DIAGONAL, DIAGONAL), AT(-RADIUS_X, 0),
    };
#if MODIFIED
    VEC(SUM) sum = SPLAT(SUM, !IS_FLOAT(T));
    UNROLL for (int n = 0; n < 8; n++)
        sum += CONVERT(SUM, ring[n]);
#define IS_SET(neighbour) (CONVERT(SUM, neighbour) * (SUM)8 > sum)
#else
#define IS_SET(neighbour) ((neighbour) >= AT(0, 0))
#endif
    VEC(u8) code = SPLAT(u8, 0);
    UNROLL for (int n = 1; n < 8; n++)
        code |= CONVERT(u8, IS_SET(ring[n])) & (u8)(1 << n);
    // Not `& 1`, which the compiler turns into an instruction that Oclgrind gets wrong.
    code = MAX(u8, code, CONVERT(u8, IS_SET(ring[0])) & (code | (u8)1));
#if UNIFORM
    // The bits that differ from bit 0 must be one run, which adding its lowest bit then clears.
    const VEC(u8) other = code ^ -(code & (u8)1);
    code = (other + (other & -other) & other) == (u8)0 ? code : SPLAT(u8, 9);
#endif
    return code;
}

#include "lib/stencil.h"
