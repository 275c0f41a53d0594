// The grey images that alignment looks at: sums of planes, and smaller copies.
//
// Build options: T.

__kernel void add_plane(VIEW_ARG(result), VIEW_ARG(image), int is_first)
{
    const View dst = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(x, dst.width) {
        VEC(f32) sum = CONVERT(f32, LOAD(T, ROW(T, src, y), x, dst.width));
        if (!is_first)
            sum += LOAD(f32, ROW(f32, dst, y), x, dst.width);
        STORE(f32, ROW(f32, dst, y), x, dst.width, sum);
    }
}

// The mean of each whole 4×4 block.
__kernel void quarter(VIEW_ARG(result), VIEW_ARG(image))
{
    const View dst = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(x, 4 * dst.width) {
        VEC(f32) sum = SPLAT(f32, 0);
        UNROLL for (int row = 0; row < 4; row++)
            sum += CONVERT(f32, LOAD(T, ROW(T, src, 4 * y + row), x, src.width));
        float columns[LANES];
        TO_LANES(f32, columns, sum * 0.0625f);
        UNROLL for (int n = 0; n < LANES; n += 4)
            if (x + n < 4 * dst.width)
                ROW(f32, dst, y)[(x + n) / 4] =
                    (columns[n] + columns[n + 1]) + (columns[n + 2] + columns[n + 3]);
    }
}
