// separable.cl on a CPU. A work-item takes a band of rows, and has ROWS rows of `scratch`.

#include "filters/line.h"

RARELY_CALLED void sum_down_at_edge(VEC(SUM) *sums, const View *src, int x, int top,
                                    const Border *border, Weights weights, int radius)
{
    sum_down(sums, *src, x, top, *border, weights, radius, false);
}

__kernel void separable(VIEW_ARG(result), VIEW_ARG(image), Border border, Weights weights,
                        int radius_x, int radius_y, Scale scale, VIEW_ARG(scratch), int band_rows)
{
    const View dst = VIEW(result), src = VIEW(image), at_edge = src;
    const int band = get_global_id(0), channels = src.channels, samples = src.width * channels;
    Weights across = weights + radius_x, down = weights + 2 * radius_x + 1 + radius_y;
    const int margin = (radius_x * channels + LANES - 1) / LANES * LANES;
    __global SUM *lines[ROWS];
    UNROLL for (int r = 0; r < ROWS; r++)
        lines[r] = ROW(SUM, VIEW(scratch), band * ROWS + r) + margin;

    VEC(SUM) edge[ROWS];
    SUM outside[LANES];
    sum_down_at_edge(edge, &at_edge, samples, 0, &border, down, radius_y);
    TO_LANES(SUM, outside, edge[0]);

    for (int top = band * band_rows; top < min((band + 1) * band_rows, dst.height); top += ROWS) {
        int x = 0;
        if (top >= radius_y && top + ROWS + radius_y <= src.height)
            for (; x + LANES <= samples; x += LANES) {
                VEC(SUM) sums[ROWS];
                sum_down(sums, src, x, top, border, down, radius_y, true);
                UNROLL for (int r = 0; r < ROWS; r++)
                    STORE_AT(SUM, lines[r] + x, sums[r]);
            }
        for (; x < samples; x += LANES) {
            sum_down_at_edge(edge, &at_edge, x, top, &border, down, radius_y);
            UNROLL for (int r = 0; r < ROWS; r++)
                STORE_AT(SUM, lines[r] + x, edge[r]);
        }

#pragma nounroll
        for (int r = 0; r < min(ROWS, dst.height - top); r++) {
            extend_line(lines[r], src.width, channels, radius_x, radius_x, border, outside);
            __global OUT *out = ROW(OUT, dst, top + r);
            // Four vectors at a time, so that no addition waits for the one before it.
            for (x = 0; x < samples; x += 4 * LANES) {
                __global const SUM *left = lines[r] + x, *right = left;
                Total totals[4];
                UNROLL for (int n = 0; n < 4; n++)
                    totals[n] = begin(LOAD_AT(SUM, left + n * LANES), across);
                for (int distance = 1; distance <= radius_x; distance++) {
                    left -= channels, right += channels;
                    UNROLL for (int n = 0; n < 4; n++)
                        add_pair(totals + n, LOAD_AT(SUM, left + n * LANES),
                                 LOAD_AT(SUM, right + n * LANES), across, distance);
                }
                UNROLL for (int n = 0; n < 4; n++)
                    STORE(OUT, out, x + n * LANES, samples, scaled(end(totals[n]), scale));
            }
        }
    }
}
