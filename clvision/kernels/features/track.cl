// One pyramid level of Lucas-Kanade. A work-item follows a point: it samples the old window and its
// Scharr gradients once, into scratch, and then moves the new window until it stops.
//
// A point's state is (dx, dy, error, found), in pixels of the full image.
//
// Build options: T.

#include "features/clamped.h"
#include "lib/sum.h"

// The least smaller eigenvalue, for each pixel of the window, of gradients in 8-bit levels a pixel.
#define MIN_TEXTURE 0.1f

typedef struct {
    int x, y;
    float right, down; // the weights of the next column and row
} Corner;

// The top left of a window that reaches `half_size` from (x, y).
INLINE Corner corner_of(float x, float y, int half_size)
{
    const float column = floor(x), row = floor(y);
    const Corner corner = {(int)column - half_size, (int)row - half_size, x - column, y - row};
    return corner;
}

INLINE VEC(f32) between(VEC(f32) a, VEC(f32) b, float weight) { return a + (b - a) * weight; }

INLINE VEC(f32) row_sample(View image, Corner corner, int x, int y)
{
    __global const T *row = ROW(T, image, clamp(corner.y + y, 0, image.height - 1));
    return between(CONVERT(f32, load_clamped(row, corner.x + x, image.width)),
                   CONVERT(f32, load_clamped(row, corner.x + x + 1, image.width)), corner.right);
}

// `sample` goes down one column of vectors of a window.
#define FOR_EACH_SAMPLE(sample, image, corner, x, rows)                                           \
    VEC(f32) above = row_sample(image, corner, x, 0), below, sample;                              \
    for (int y = 0; y < (rows) && (below = row_sample(image, corner, x, y + 1),                   \
                                   sample = between(above, below, corner.down), true);            \
         y++, above = below)

INLINE VEC(f32) scharr(__global const float *at, int along, int across)
{
#define CHANGE(offset) (LOAD_AT(f32, at + (offset) + along) - LOAD_AT(f32, at + (offset) - along))
    return (CHANGE(-across) + CHANGE(across)) * (3.0f / 32) + CHANGE(0) * (10.0f / 32);
}

// Zero beyond the window, and outside the image: a repeated edge does not move with the scene.
INLINE VEC(f32) counted(VEC(f32) values, View image, int left, int top, int x, int y, int size)
{
    const int end = top + y >= 0 && top + y < image.height ? min(size, image.width - left) : 0;
    return (LANE_NUMBERS >= -left - x) & (LANE_NUMBERS < end - x) ? values : SPLAT(f32, 0);
}
#define IN_OLD(values) counted(values, old, around.x + 1, around.y + 1, x, y, size)
#define IN_NEW(values) counted(values, new, corner.x, corner.y, x, y, size)

// `origin_x` and `origin_y` are where this level's first pixel lies in the full image.
__kernel void follow(__global float *states, __global const float *points, int count,
                     VIEW_ARG(before), VIEW_ARG(after), float origin_x, float origin_y, float zoom,
                     VIEW_ARG(scratch), int size, int iterations, float epsilon, float to_levels)
{
    const View old = VIEW(before), new = VIEW(after), rows = VIEW(scratch);
    if (get_global_id(0) >= rows.height)
        return;
    const int pitch = (size + LANES - 1) / LANES * LANES + LANES;
    __global float *patch = ROW(float, rows, get_global_id(0));
    __global float *inner = patch + pitch + 1;
    __global float *gx = patch + (size + 2) * pitch, *gy = gx + size * pitch;

    for (int point = get_global_id(0); point < count; point += rows.height) {
        __global float *state = states + 4L * point;
        const float old_x = (points[2L * point] - origin_x) * zoom;
        const float old_y = (points[2L * point + 1] - origin_y) * zoom;
        const Corner around = corner_of(old_x, old_y, size / 2 + 1);
        for (int x = 0; x < pitch; x += LANES) {
            FOR_EACH_SAMPLE(sample, old, around, x, size + 2)
                STORE_AT(f32, patch + y * pitch + x, sample * to_levels);
        }

        VEC(f32) xx = 0, xy = 0, yy = 0;
        for (int x = 0; x < size; x += LANES)
            for (int y = 0, at = x; y < size; y++, at += pitch) {
                const VEC(f32) across = IN_OLD(scharr(inner + at, 1, pitch));
                const VEC(f32) down = IN_OLD(scharr(inner + at, pitch, 1));
                STORE_AT(f32, gx + at, across);
                STORE_AT(f32, gy + at, down);
                xx += across * across, xy += across * down, yy += down * down;
            }
        const float a = sum_of_lanes(xx), b = sum_of_lanes(xy), c = sum_of_lanes(yy);
        const float determinant = a * c - b * b;
        const float smaller = (a + c - sqrt((a - c) * (a - c) + 4 * b * b)) / 2;
        bool found = smaller >= MIN_TEXTURE * (size * size) && determinant > 0;

        float dx = state[0] * zoom, dy = state[1] * zoom, error = 0, last_x = 0, last_y = 0;
        for (int step = 0; found && step < iterations; step++) {
            const Corner corner = corner_of(old_x + dx, old_y + dy, size / 2);
            VEC(f32) pull_x = 0, pull_y = 0, errors = 0;
            for (int x = 0; x < size; x += LANES) {
                FOR_EACH_SAMPLE(sample, new, corner, x, size) {
                    const int at = y * pitch + x;
                    const VEC(f32) change = IN_NEW(sample * to_levels - LOAD_AT(f32, inner + at));
                    pull_x += change * LOAD_AT(f32, gx + at);
                    pull_y += change * LOAD_AT(f32, gy + at);
                    errors += change < 0 ? -change : change;
                }
            }
            const float p = sum_of_lanes(pull_x), q = sum_of_lanes(pull_y);
            float move_x = (b * q - c * p) / determinant, move_y = (b * p - a * q) / determinant;
            // A step that undoes the last one is swinging about the answer.
            const bool swings = step && fabs(move_x + last_x) < 0.01f && fabs(move_y + last_y) < 0.01f;
            if (swings)
                move_x /= 2, move_y /= 2;
            dx += move_x, dy += move_y, last_x = move_x, last_y = move_y;
            error = sum_of_lanes(errors) / (size * size) / to_levels;
            found = old_x + dx > -size && old_x + dx < new.width + size && old_y + dy > -size &&
                    old_y + dy < new.height + size;
            if (swings || move_x * move_x + move_y * move_y <= epsilon * epsilon)
                break;
        }
        // A level that fails leaves the estimate as it was; only the last one's verdict counts.
        if (found)
            state[0] = dx / zoom, state[1] = dy / zoom;
        state[2] = found ? error : 0;
        state[3] = found;
    }
}
