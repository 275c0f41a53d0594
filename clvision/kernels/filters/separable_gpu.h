// separable.cl on a GPU, with LANES of 4. A group of GROUP work-items makes MADE vectors of ROWS
// rows. RADIUS_X and CHANNELS are built in, so that each aligned vector of a line is read once for
// all its taps.

#define REACH (RADIUS_X * CHANNELS)
#define HALO ((REACH + LANES - 1) / LANES)

// The vector that starts `offset` samples from `at`.
INLINE VEC(SUM) tap(__local const VEC(SUM) *at, int offset)
{
    const VEC(SUM) first = at[offset >> 2];
    if ((offset & 3) == 0)
        return first;
    const VEC(SUM) next = at[(offset >> 2) + 1];
    return (offset & 3) == 1   ? (VEC(SUM))(first.s123, next.s0)
           : (offset & 3) == 2 ? (VEC(SUM))(first.s23, next.s01)
                               : (VEC(SUM))(first.s3, next.s012);
}

__kernel void separable(VIEW_ARG(result), VIEW_ARG(image), Border border, Weights weights,
                        int radius_x, int radius_y, Scale scale)
{
    __local VEC(SUM) lines[ROWS][MADE + 2 * HALO];
    const View dst = VIEW(result), src = VIEW(image);
    const int item = get_local_id(0), left = get_group_id(0) * MADE * LANES, top = FIRST_ROW;
    const int samples = src.width * CHANNELS;
    Weights across = weights + RADIUS_X, down = weights + 2 * RADIUS_X + 1 + radius_y;

    const bool rows_inside = top >= radius_y && top + ROWS + radius_y <= src.height;
    for (int n = item; n < MADE + 2 * HALO; n += GROUP) {
        const int x = left + (n - HALO) * LANES;
        if (x >= samples + (HALO + 1) * LANES)
            break;
        VEC(SUM) sums[ROWS];
        if (rows_inside && x >= 0 && x + LANES <= samples)
            sum_down(sums, src, columns_inside(x), top, border, down, radius_y, true);
        else
            sum_down(sums, src, columns_at(x, src.width, border), top, border, down, radius_y, false);
        UNROLL for (int r = 0; r < ROWS; r++)
            lines[r][n] = sums[r];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int x = left + item * LANES;
    for (int r = 0; item < MADE && x < samples && r < min(ROWS, dst.height - top); r++) {
        __local const VEC(SUM) *at = lines[r] + HALO + item;
        Total total = begin(*at, across);
#if RADIUS_X <= 24
#pragma unroll
#else
#pragma unroll 8
#endif
        for (int distance = 1; distance <= RADIUS_X; distance++)
            add_pair(&total, tap(at, -distance * CHANNELS), tap(at, distance * CHANNELS), across,
                     distance);
        STORE(OUT, ROW(OUT, dst, top + r), x, samples, scaled(end(total), scale));
    }
}
