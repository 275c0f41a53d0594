// How separable.cl reads a vector's columns in any row. `inside` promises that no border is needed.
#include "filters/separable.h"

#if ON_CPU

typedef int Columns; // the first

INLINE VEC(SUM) fetch(View src, Columns x, int y, Border border, bool inside)
{
    if (inside)
        return widened(LOAD_AT(T, ROW(T, src, y) + x));
    __global const T *row = BORDERED_ROW(T, src, y, border);
    return widened(LOAD_BORDERED(T, row, x, src.width, src.channels, border));
}

#else

// Where a vector's lanes are in a row, or OUTSIDE; and their values there.
typedef struct {
    int4 at;
    VEC(T) outside;
} Columns;

INLINE Columns columns_at(int x, int width, Border border)
{
    int at[LANES];
    T outside[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        const int channel = modulo(x + lane, CHANNELS);
        const int pixel = border_index((x + lane - channel) / CHANNELS, width, border);
        at[lane] = pixel == OUTSIDE ? OUTSIDE : pixel * CHANNELS + channel;
        outside[lane] = BORDER_VALUE(T, border, channel);
    }
    const Columns columns = {FROM_LANES(s32, at), FROM_LANES(T, outside)};
    return columns;
}

INLINE Columns columns_inside(int x)
{
    const Columns columns = {(int4)(x), SPLAT(T, 0)};
    return columns;
}

INLINE VEC(SUM) fetch(View src, Columns columns, int y, Border border, bool inside)
{
    if (inside)
        return widened(REINTERPRET(T, *(__global const WORDS(T) *)(ROW(T, src, y) + columns.at.s0)));
    __global const T *row = BORDERED_ROW(T, src, y, border);
#define LANE(s) (row && columns.at.s != OUTSIDE ? row[columns.at.s] : columns.outside.s)
    return widened((VEC(T))(LANE(s0), LANE(s1), LANE(s2), LANE(s3)));
}

#endif
