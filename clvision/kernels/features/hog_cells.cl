// Each cell's histogram of gradient directions. A work-item takes a cell. Each lane has a
// histogram of its own, in registers, and every bin takes its share of a vote, which is mostly
// none: adding to a bin that is picked by index would wait on memory for each pixel.
//
// Build options: T, BINS.

#include "features/clamped.h"
#include "lib/sum.h"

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
    eighths = upward ? eighths + 4.0f : eighths;
    const VEC(f32) turn = eighths * 32.0f + round_half_up(rest * (32.0f / 45));
    return turn == 256.0f ? zero : turn;
}

__kernel void hog_cells(__global float *cells, int columns, VIEW_ARG(image), int cell_width,
                        int cell_height, int is_signed, float to_levels)
{
    const View src = VIEW(image);
    const int cell_y = FIRST_ROW;
    const float range = is_signed ? 255 : 180;
    const VEC(f32) zero = SPLAT(f32, 0);
    if (cell_y >= src.height / cell_height)
        return;

    FOR_EACH_PIXEL(cell_x, columns) {
        VEC(f32) histogram[BINS] = {0};
        const int right = (cell_x + 1) * cell_width;
        for (int y = cell_y * cell_height; y < (cell_y + 1) * cell_height; y++)
            for (int x = right - cell_width; x < right; x += LANES) {
#define AT(dx, y) CONVERT(f32, load_clamped(ROW(T, src, y), x + (dx), src.width))
                const VEC(f32) gx = AT(1, y) - AT(-1, y);
                const VEC(f32) gy = AT(0, min(y + 1, src.height - 1)) - AT(0, max(y - 1, 0));
                const VEC(f32) length = sqrt(gx * gx + gy * gy);
                const VEC(s32) votes = (length > zero) & (length < INFINITY) &
                                       (LANE_NUMBERS < right - x);
                const VEC(f32) weight = votes ? (IS_FLOAT(T) ? length : round_half_up(length)) : zero;
                const VEC(f32) phase = votes ? phase_of(gx, gy, is_signed) : zero;
                const VEC(f32) place = phase * (float)BINS / range + 0.5f;
                const VEC(s32) lower = CONVERT(s32, place), bin = lower == BINS ? SPLAT(s32, 0) : lower;
                const VEC(f32) to_next = (place - CONVERT(f32, lower)) * weight;
                UNROLL for (int n = 0; n < BINS; n++)
                    histogram[n] += bin == n ? weight - to_next
                                    : bin == (n + BINS - 1) % BINS ? to_next : zero;
            }
        UNROLL for (int n = 0; n < BINS; n++)
            cells[((long)cell_y * columns + cell_x) * BINS + n] = sum_of_lanes(histogram[n]) * to_levels;
    }
}
