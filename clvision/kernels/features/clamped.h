// The vector of T at any x of a row, with the edge pixel repeated outside it.

INLINE VEC(T) load_clamped(__global const T *row, int x, int width)
{
#if ON_CPU
    return LOAD_BORDERED(T, row, x, width, 1, (Border)(BORDER_REPLICATE));
#else
    if (x >= 0 && x + LANES <= width)
        return LOAD_AT(T, row + x);
    T lanes[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = row[clamp(x + lane, 0, width - 1)];
    return FROM_LANES(T, lanes);
#endif
}
