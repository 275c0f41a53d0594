// Each cell's histogram of gradient directions. A work-item takes a cell: directions and weights
// come a vector at a time, and votes are then added one by one, in raster order on every device.

#include "features/clamped.h"

#define MOST_BINS 64

// atan in degrees, for a ratio within tan 22.5°; good to the last bit or two of a float.
INLINE VEC(f32) small_angle(VEC(f32) ratio)
{
    const VEC(f32) z = ratio * ratio;
    VEC(f32) series = SPLAT(f32, 0);
    UNROLL for (int power = 17; power >= 3; power -= 2)
        series = (1.0f / power - series) * z;
    return (ratio - ratio * series) * 57.29577951f;
}

// The Arm library's phase: whole degrees below 180, rounded down, or 256ths of a turn, rounded.
// Multiples of 45° are kept apart from the rest until then, so that they are exact.
INLINE VEC(f32) phase_of(VEC(f32) gx, VEC(f32) gy, int is_signed)
{
    const VEC(f32) zero = SPLAT(f32, 0);
    const VEC(s32) upward = gy < zero, backward = upward ? gx > zero : gx < zero;
    const VEC(f32) x = gx < zero ? -gx : gx, y = upward ? -gy : gy;
    const VEC(f32) low = x < y ? x : y, high = x < y ? y : x;
    const VEC(s32) diagonal = low > high * 0.41421356f;
    VEC(f32) rest = small_angle((diagonal ? low - high : low) / (diagonal ? low + high : high));
    VEC(f32) eighths = diagonal ? SPLAT(f32, 1) : zero;
    eighths = x < y ? 2.0f - eighths : eighths;
    eighths = backward ? 4.0f - eighths : eighths;
    rest = (x < y) ^ backward ? -rest : rest;
    if (!is_signed)
        return eighths * 45.0f + floor(rest);
    const VEC(f32) turn = (upward ? eighths + 4.0f : eighths) * 32.0f + round_half_up(rest * (32.0f / 45));
    return turn == 256.0f ? zero : turn;
}

__kernel void hog_cells(__global float *cells, int columns, VIEW_ARG(image), int cell_width,
                        int cell_height, int bins, int is_signed, float to_levels)
{
    // Two more than the bins, so that a vote need not be wrapped round until the end.
    __local float histograms[(MOST_BINS + 2) * GROUP];
    __local float *histogram = histograms + get_local_id(0);
    const View src = VIEW(image);
    const int cell_y = get_global_id(1);
    const float range = is_signed ? 255 : 180;

    FOR_EACH_PIXEL(cell_x, columns) {
        for (int bin = 0; bin < bins + 2; bin++)
            histogram[bin * GROUP] = 0;
        const int right = (cell_x + 1) * cell_width;
        for (int y = cell_y * cell_height; y < (cell_y + 1) * cell_height; y++)
            for (int x = right - cell_width; x < right; x += LANES) {
#define AT(dx, y) CONVERT(f32, load_clamped(ROW(T, src, y), x + (dx), src.width))
                const VEC(f32) gx = AT(1, y) - AT(-1, y);
                const VEC(f32) gy = AT(0, min(y + 1, src.height - 1)) - AT(0, max(y - 1, 0));
                const VEC(f32) length = sqrt(gx * gx + gy * gy), zero = SPLAT(f32, 0);
                const VEC(s32) votes = (length > zero) & (length < INFINITY) & (x + LANE_NUMBERS < right);
                const VEC(f32) weight = votes ? (IS_FLOAT(T) ? length : round_half_up(length)) : zero;
                const VEC(f32) place = votes ? phase_of(gx, gy, is_signed) * (float)bins / range + 0.5f : zero;
                const VEC(s32) bin = CONVERT(s32, place);
                const VEC(f32) to_next = (place - CONVERT(f32, bin)) * weight;

                int lane_bin[LANES];
                float lane_this[LANES], lane_next[LANES];
                TO_LANES(s32, lane_bin, bin);
                TO_LANES(f32, lane_this, weight - to_next);
                TO_LANES(f32, lane_next, to_next);
                UNROLL for (int lane = 0; lane < LANES; lane++) {
                    histogram[lane_bin[lane] * GROUP] += lane_this[lane];
                    histogram[(lane_bin[lane] + 1) * GROUP] += lane_next[lane];
                }
            }
        __global float *out = cells + ((long)cell_y * columns + cell_x) * bins;
        for (int bin = 0; bin < bins; bin++)
            out[bin] = (histogram[bin * GROUP] + (bin < 2 ? histogram[(bins + bin) * GROUP] : 0)) * to_levels;
    }
}
