// Each pixel of the result is the image at another place: the one that a matrix gives, or with MAP
// defined, the one that two images of that type name; or with LENS, the one to which a lens bends
// it. The views are bands of rows.
//
// The host restates the matrix for each square of TILE pixels, from the square's centre and to a
// pixel near where that lands, so floats need only span a square. A CPU's vector lies along a row;
// a GPU's down a column, so that neighbouring work-items read neighbouring pixels.
//
// Build options: T, CHANNELS, MAP, LENS, TAPS, TILE.

#include "lib/sampling.h"

#define LANE_X (ON_CPU * LANE_NUMBERS)
#define LANE_Y (!ON_CPU * LANE_NUMBERS)

// A Mapping gives the places for a vector at (x, y) of the band that begins at row `top`.
#ifdef MAP

typedef struct {
    View x, y;
    int relative;
} Mapping;

#define MAPPING_PARAMETERS VIEW_ARG(map_x), VIEW_ARG(map_y), int relative
#define OPEN_MAPPING(x, y, width) {VIEW(map_x), VIEW(map_y), relative}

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

INLINE Places mapped(Mapping maps, int x, int y, int top)
{
    return places_at((x + LANE_X) & -maps.relative, (top + y + LANE_Y) & -maps.relative,
                     read_map(maps.x, x, y), read_map(maps.y, x, y));
}

#elif defined(LENS)

typedef struct {
    float fx, fy, cx, cy, k1, k2, p1, p2, k3, per_fx, per_fy;
} Mapping;

#define MAPPING_PARAMETERS Mapping lens
#define OPEN_MAPPING(x, y, width) lens

// As a displacement, which floats hold more exactly than the place itself.
INLINE Places mapped(Mapping m, int x, int y, int top)
{
    const VEC(s32) column = x + LANE_X, row = top + y + LANE_Y;
    const VEC(f32) u = (CONVERT(f32, column) - m.cx) * m.per_fx;
    const VEC(f32) v = (CONVERT(f32, row) - m.cy) * m.per_fy, r2 = u * u + v * v;
    const VEC(f32) outward = r2 * (m.k1 + r2 * (m.k2 + r2 * m.k3)) + (2 * m.p1 * v + 2 * m.p2 * u);
    return places_at(column, row, (u * outward + m.p2 * r2) * m.fx, (v * outward + m.p1 * r2) * m.fy);
}

#else

// Rows of a matrix; the fourth number of `u` and of `v` is the base's bits.
typedef struct {
    float4 u, v, w;
    int centre_x, centre_y, divides;
} Mapping;

#define MAPPING_PARAMETERS __global const float4 *squares, int divides
#define OPEN_MAPPING(x, y, width) square_around(x, y, width, squares, divides)

INLINE Mapping square_around(uint x, uint y, uint width, __global const float4 *squares, int divides)
{
    squares += 3 * ((ulong)(y / TILE) * ((width + TILE - 1) / TILE) + x / TILE);
    const Mapping square = {
        squares[0], squares[1], squares[2], (x & -TILE) + TILE / 2, (y & -TILE) + TILE / 2, divides,
    };
    return square;
}

INLINE Places mapped(Mapping m, int x, int y, int top)
{
    const VEC(f32) dx = CONVERT(f32, x - m.centre_x + LANE_X);
    const VEC(f32) dy = CONVERT(f32, top + y - m.centre_y + LANE_Y);
    VEC(f32) u = m.u.x * dx + (m.u.y * dy + m.u.z), v = m.v.x * dx + (m.v.y * dy + m.v.z);
    if (m.divides) {
        const VEC(f32) scale = 1.0f / (m.w.x * dx + (m.w.y * dy + m.w.z));
        u *= scale, v *= scale;
    }
    return places_at(SPLAT(s32, as_int(m.u.w)), SPLAT(s32, as_int(m.v.w)), u, v);
}

#endif

#if ON_CPU

#include "lib/planes.h"
#define S T
#include "lib/planes.inc"

#define RUN 128
#define AHEAD 6

// Places and pixels have a loop each: together they are too long a chain for the CPU to overlap.
INLINE void warp_run(View dst, Source source, Mapping mapping, int left, int y, int top, float bias)
{
    Places places[RUN / LANES];
    uint offsets[RUN];
    VEC(s32) room = SPLAT(s32, 0);
    VEC(T) pixel[CHANNELS];
    const int count = min(dst.width - left, RUN);
    for (long n = 0; n * LANES < count; n++) {
        places[n] = mapped(mapping, left + n * LANES, y, top);
        room |= room_around(places[n], source);
        TO_LANES(u32, offsets + n * LANES, offsets_of(places[n], source));
    }
    __global T *row = ROW(T, dst, y) + left * CHANNELS;
    long n = 0;
    if (!ANY_NEGATIVE(room))
        for (; (n + 1) * LANES <= count; n++) {
            PREFETCH(ROW(uchar, source.view, AHEAD) + offsets[n * LANES]);
            sample_inside(pixel, source.view, offsets + n * LANES, places[n], bias);
            STORE_PLANES(T, row + n * LANES * CHANNELS, 0, LANES, pixel, CHANNELS);
        }
    for (; n * LANES < count; n++) {
        sample_anywhere(pixel, source, places[n], bias);
        STORE_PLANES(T, row, n * LANES, count, pixel, CHANNELS);
    }
}

#else

INLINE void warp_column(View dst, Source source, Mapping mapping, int x, int y, int top, float bias)
{
    VEC(T) pixel[CHANNELS];
    Places places = mapped(mapping, x, y, top);
    if (!ANY_NEGATIVE(room_around(places, source) | y | (dst.height - LANES - y))) {
        uint offsets[LANES];
        T lanes[CHANNELS][LANES];
        TO_LANES(u32, offsets, offsets_of(places, source));
        sample_inside(pixel, source.view, offsets, places, bias);
        UNROLL for (int channel = 0; channel < CHANNELS; channel++)
            TO_LANES(T, lanes[channel], pixel[channel]);
        __global uchar *to = (__global uchar *)(ROW(T, dst, y) + x * CHANNELS);
        UNROLL for (int lane = 0; lane < LANES; lane++, to += dst.stride_y)
            UNROLL for (int channel = 0; channel < CHANNELS; channel++)
                ((__global T *)to)[channel] = lanes[channel][lane];
        return;
    }
    // One lane at a time, or this rare path would take the registers of half the work-items.
    _Pragma("unroll 1") for (int row = max(y, 0); row < min(y + LANES, dst.height); row++) {
        places = mapped(mapping, x, row, top);
        places.x = SPLAT(s32, places.x.s0), places.y = SPLAT(s32, places.y.s0);
        sample_anywhere(pixel, source, places, bias);
        UNROLL for (int channel = 0; channel < CHANNELS; channel++)
            ROW(T, dst, row)[x * CHANNELS + channel] = pixel[channel].s0;
    }
}

#endif

__kernel void warp(VIEW_ARG(result), VIEW_ARG(image), Border border, int top, int source_top,
                   int source_height, float bias, MAPPING_PARAMETERS)
{
    const View dst = VIEW(result);
    const Source source = {VIEW(image), source_top, source_height, border};
    // Work-items begin at multiples of ROWS in the whole result, so each stays within one square.
    const int first_row = FIRST_ROW - (top & (ROWS - 1));
    const int left = (int)get_global_id(0) * (ON_CPU ? TILE : 1);
    if (left >= dst.width || first_row >= dst.height)
        return;
    const Mapping mapping = OPEN_MAPPING(left, top + first_row, dst.width);
#if ON_CPU
    for (int y = max(first_row, 0); y < min(first_row + ROWS, dst.height); y++)
        for (int x = left; x < min(left + TILE, dst.width); x += RUN)
            warp_run(dst, source, mapping, x, y, top, bias);
#else
    warp_column(dst, source, mapping, left, first_row, top, bias);
#endif
}
