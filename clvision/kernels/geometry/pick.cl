// Resizing by nearest neighbour: tables name the row and the sample that each of the result's is.
// The views are bands of rows that begin at `top` and `source_top`.
//
// Build options: T.

__kernel void pick(VIEW_ARG(result), VIEW_ARG(image), __global const int *rows,
                   __global const int *columns, int top, int source_top)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int samples = dst.width * dst.channels;
    if (FIRST_ROW >= dst.height)
        return;
    // Several rows share each look-up of a column.
    __global const T *from[ROWS];
    UNROLL for (int r = 0; r < ROWS; r++)
        from[r] = ROW(T, src, rows[top + min(FIRST_ROW + r, dst.height - 1)] - source_top);
    FOR_EACH_VECTOR(x, samples) {
        int picked[LANES];
        TO_LANES(s32, picked, LOAD(s32, columns, x, x + LANES));
        UNROLL for (int r = 0; r < ROWS; r++) {
            T lanes[LANES];
            UNROLL for (int lane = 0; lane < LANES; lane++)
                lanes[lane] = from[r][picked[lane]];
            if (LIKELY(FIRST_ROW + r < dst.height))
                STORE(T, ROW(T, dst, FIRST_ROW + r), x, samples, FROM_LANES(T, lanes));
        }
    }
}
