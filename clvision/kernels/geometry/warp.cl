// Each pixel of the result is the image at another place: the one that a matrix gives, or with MAP
// defined, the one that two images of that type name. The views are bands of rows.
//
// The host restates the matrix for each square of TILE pixels, from the square's centre and to a
// pixel near where that lands, so floats need only span a square. A CPU's vector lies along a row;
// a GPU's down a column, so that neighbouring work-items read neighbouring pixels.

#include "lib/sampling.h"

#if ON_CPU
#include "lib/planes.h"
#define S T
#include "lib/planes.inc"
#define LANE_X LANE_NUMBERS
#define LANE_Y SPLAT(s32, 0)
#else
#define LANE_X SPLAT(s32, 0)
#define LANE_Y LANE_NUMBERS
#endif

#ifdef MAP

#define PLACES_PARAMETERS VIEW_ARG(map_x), VIEW_ARG(map_y), int relative

INLINE VEC(f32) read_map(View map, int x, int y)
{
#if ON_CPU
    if (map.stride_x == BYTES(MAP))
        return CONVERT(f32, LOAD(MAP, ROW(MAP, map, y), x, map.width));
#endif
    float lanes[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++)
        lanes[lane] = SAMPLE(MAP, map, min(x + ON_CPU * lane, map.width - 1),
                             clamp(y + !ON_CPU * lane, 0, map.height - 1), 0);
    return FROM_LANES(f32, lanes);
}

#else

#define PLACES_PARAMETERS __global const float4 *squares, int divides

#endif

__kernel void warp(VIEW_ARG(result), VIEW_ARG(image), Border border, int top, int source_top,
                   int source_height, float bias, PLACES_PARAMETERS)
{
    const View dst = VIEW(result);
    const Source source = {VIEW(image), source_top, source_height, border};
    // Work-items begin at multiples of ROWS in the whole result, so each stays within one square.
    const int first_row = FIRST_ROW - top % ROWS;
    const int left = (int)get_global_id(0) * (ON_CPU ? TILE : 1);
    if (left >= dst.width || first_row >= dst.height)
        return;
#ifndef MAP
    const uint column = (uint)left / TILE, row = (uint)(top + first_row) / TILE;
    squares += 3 * ((ulong)row * ((uint)(dst.width + TILE - 1) / TILE) + column);
    const float4 to_u = squares[0], to_v = squares[1], to_w = squares[2];
    const int2 base = (int2)(as_int(to_u.w), as_int(to_v.w));
    const int2 centre = (int2)(column * TILE + TILE / 2, row * TILE + TILE / 2);
#endif

#if ON_CPU
    for (int y = max(first_row, 0); y < min(first_row + ROWS, dst.height); y++)
        for (int x = left; x < min(left + TILE, dst.width); x += LANES)
#else
    const int x = left, y = first_row;
#endif
    {
#ifdef MAP
        VEC(f32) u = read_map(VIEW(map_x), x, y), v = read_map(VIEW(map_y), x, y);
        const VEC(s32) base_x = (x + LANE_X) & -relative, base_y = (top + y + LANE_Y) & -relative;
#else
        const VEC(f32) dx = CONVERT(f32, x - centre.x + LANE_X);
        const VEC(f32) dy = CONVERT(f32, top + y - centre.y + LANE_Y);
        VEC(f32) u = to_u.x * dx + (to_u.y * dy + to_u.z), v = to_v.x * dx + (to_v.y * dy + to_v.z);
        if (divides) {
            const VEC(f32) scale = 1.0f / (to_w.x * dx + (to_w.y * dy + to_w.z));
            u *= scale, v *= scale;
        }
        const VEC(s32) base_x = SPLAT(s32, base.x), base_y = SPLAT(s32, base.y);
#endif
        VEC(T) pixel[CHANNELS];
        sample_at(pixel, source, base_x, base_y, u, v, bias);
#if ON_CPU
        STORE_PLANES(T, ROW(T, dst, y), x, dst.width, pixel, CHANNELS);
#else
        T lanes[CHANNELS][LANES];
        UNROLL for (int channel = 0; channel < CHANNELS; channel++)
            TO_LANES(T, lanes[channel], pixel[channel]);
        UNROLL for (int lane = 0; lane < LANES; lane++)
            if ((uint)(y + lane) < (uint)dst.height)
                UNROLL for (int channel = 0; channel < CHANNELS; channel++)
                    ROW(T, dst, y + lane)[x * CHANNELS + channel] = lanes[channel][lane];
#endif
    }
}
