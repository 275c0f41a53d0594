// Outlines along the edges of pixels. Point (x, y) is the top left corner of pixel (x, y).
//
// An outline has its object on the right. Directions 0 to 3 are north, east, south and west, and the
// pixels round a point are numbered so that n is on the right of an edge that arrives heading n.
//
// Build options: T.

#include "lib/compact.h"

// What a pixel is part of, or 0. With `mask` 1 every other value than 0 is one object; with -1, 0 is.
INLINE T object_at(View src, int x, int y, int mask)
{
    if (x < 0 || y < 0 || x >= src.width || y >= src.height)
        return 0;
    const T value = ROW(T, src, y)[x];
    return mask ? (value != 0) == (mask > 0) : value > 0 ? value : 0;
}

// All points but those with no edge, or one straight through.
INLINE uint may_turn(VEC(T) north_west, VEC(T) north_east, VEC(T) south_west, VEC(T) south_east)
{
    return ~LANE_BITS(((north_west == north_east) & (south_west == south_east)) |
                      ((north_west == south_west) & (north_east == south_east)));
}

__kernel void mark_turns(VIEW_ARG(result), VIEW_ARG(image), Border outside)
{
    const View marks = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, src.height + 1) {
        __global const T *above = BORDERED_ROW(T, src, y - 1, outside);
        __global const T *below = BORDERED_ROW(T, src, y, outside);
        __global Marks *row = ROW(Marks, marks, y);
        const int inner = above && below ? src.width - LANES : 0;
        FOR_EACH_VECTOR(x, src.width + 1) {
#define AROUND(load) may_turn(load(above, x - 1), load(above, x), load(below, x - 1), load(below, x))
#define INSIDE(pixels, x) LOAD_AT(T, pixels + x)
#define ANYWHERE(pixels, x) LOAD_BORDERED(T, pixels, x, src.width, 1, outside)
            row[(uint)x / LANES] = LIKELY(x && x <= inner) ? AROUND(INSIDE) : AROUND(ANYWHERE);
        }
    }
}

// For each listed point and each direction of arrival: 1 + the direction in which the outline goes
// on, or 0 if none arrives or it goes straight.
__kernel void find_turns(__global uchar *turns, __global const int *points, int count,
                         VIEW_ARG(image), int mask, int joins_corners)
{
    const int number = get_global_id(0);
    if (number >= count)
        return;
    const View src = VIEW(image);
    const int x = points[number], y = points[count + number];
    const T around[4] = {object_at(src, x, y, mask), object_at(src, x - 1, y, mask),
                         object_at(src, x - 1, y - 1, mask), object_at(src, x, y - 1, mask)};
    UNROLL for (int heading = 0; heading < 4; heading++) {
        const T own = around[heading];
        const bool ahead_left = around[(heading + 2) % 4] == own;
        const bool ahead_right = around[(heading + 3) % 4] == own;
        const int turn = ahead_left && (ahead_right || joins_corners) ? 3 : !ahead_right;
        const bool arrives = own && around[(heading + 1) % 4] != own;
        turns[4 * (long)number + heading] = arrives && turn ? 1 + (heading + turn) % 4 : 0;
    }
}

// One work-item follows each cycle of `next` from its first vertex. `starts` gets the number of rings,
// and then where each begins in `order`. `seen` is zeroed.
__kernel void follow_rings(__global int *order, __global int *starts, __global uchar *seen,
                           __global const int *next, int count)
{
    if (get_global_id(0))
        return;
    int listed = 0, rings = 0;
    for (int first = 0; first < count; first++) {
        if (!seen[first])
            starts[++rings] = listed;
        for (int at = first; !seen[at]; at = next[at])
            order[listed++] = at, seen[at] = 1;
    }
    starts[0] = rings;
}

// For the first point of each ring: the object that it bounds, and for a hole, the x at which that
// object's run of pixels to the left of it begins. A pixel is (x, y, whether it is beside a hole).
__kernel void identify_rings(__global long *found, __global const int *pixels, int count,
                             VIEW_ARG(image), int mask)
{
    const int number = get_global_id(0);
    if (number >= count)
        return;
    const View src = VIEW(image);
    const int3 pixel = vload3(number, pixels);
    const T own = object_at(src, pixel.x, pixel.y, mask);
    int x = pixel.x;
    while (pixel.z && object_at(src, x - 1, pixel.y, mask) == own)
        x--;
    found[2 * number] = own, found[2 * number + 1] = x;
}

// The vertex between `from` and `to` that is furthest from the segment that joins them, and the square
// of how far. `to` may be `count`, which is vertex 0 again.
INLINE int furthest(__global const int2 *ring, int count, int from, int to, float *most)
{
    const float2 chord = convert_float2(ring[to % count] - ring[from]);
    const float length = chord.x * chord.x + chord.y * chord.y;
    int found = from;
    *most = 0;
    for (int n = from + 1; n < to; n++) {
        const float2 point = convert_float2(ring[n] - ring[from]);
        const float along = length > 0 ? (point.x * chord.x + point.y * chord.y) / length : 0;
        const float2 off = point - chord * (along < 0 ? 0 : along > 1 ? 1 : along);
        if (off.x * off.x + off.y * off.y > *most)
            *most = off.x * off.x + off.y * off.y, found = n;
    }
    return found;
}

// Douglas and Peucker's method, a ring for each work-item. `ends` is zeroed, and at each vertex that is
// kept gets the next one. A ring keeps one vertex on each side of its longest chord, and so an area.
__kernel void simplify_rings(__global int *ends, __global const int2 *vertices,
                             __global const int *starts, int rings, float tolerance_squared)
{
    const int number = get_global_id(0);
    if (number >= rings)
        return;
    const int count = starts[number + 1] - starts[number];
    vertices += starts[number], ends += starts[number];
    float most;
    const int opposite = furthest(vertices, count, 0, count, &most);
    ends[0] = opposite, ends[opposite] = count;
    for (int from = 0; from < count;) {
        const int to = ends[from], middle = furthest(vertices, count, from, to, &most);
        const bool is_half = (from == 0 && to == opposite) || (from == opposite && to == count);
        if (most > (is_half ? 0 : tolerance_squared))
            ends[from] = middle, ends[middle] = to;
        else
            from = to;
    }
}
