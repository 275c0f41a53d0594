// Local binary patterns. Bit 0 is the north-west neighbour, and the rest follow clockwise.
// The neighbours on the axes are RADIUS_X away, and the diagonal ones DIAGONAL.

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
#define MEAN_OF_EIGHT(sum) ((sum) * 0.125f)
#else
#if BYTES(T) == 1
#define SUM s16
#else
#define SUM s32
#endif
#define MEAN_OF_EIGHT(sum) CONVERT(T, ((sum) + (SUM)1) >> (SUM)3)
#endif

INLINE VEC(u8) down(const RowResult *rows)
{
    const VEC(T) ring[8] = {
        AT(-DIAGONAL, -DIAGONAL), AT(0, -RADIUS_Y), AT(DIAGONAL, -DIAGONAL), AT(RADIUS_X, 0),
        AT(DIAGONAL, DIAGONAL),   AT(0, RADIUS_Y),  AT(-DIAGONAL, DIAGONAL), AT(-RADIUS_X, 0),
    };
#if MODIFIED
    VEC(SUM) sum = CONVERT(SUM, ring[0]);
    UNROLL for (int n = 1; n < 8; n++)
        sum += CONVERT(SUM, ring[n]);
    const VEC(T) mean = MEAN_OF_EIGHT(sum);
#define IS_SET(neighbour) ((neighbour) > mean)
#else
#define IS_SET(neighbour) ((neighbour) >= AT(0, 0))
#endif
    VEC(u8) set[8], code = SPLAT(u8, 0), changes = SPLAT(u8, 0);
    UNROLL for (int n = 0; n < 8; n++)
        set[n] = CONVERT(u8, IS_SET(ring[n]));
    // A lane that is set holds -1, so subtracting it counts.
    UNROLL for (int n = 7; n >= 0; n--) {
        code = code + code - set[n];
        changes -= set[n] ^ set[(n + 1) % 8];
    }
    return !UNIFORM ? code : changes > (u8)2 ? SPLAT(u8, 9) : code;
}

#include "lib/stencil.h"
