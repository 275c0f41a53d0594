// A watershed of the image itself, from markers. Water rises from the markers through the four
// nearest neighbours. A pixel's arrival is the level at which the water gets there, and then the
// steps that it has gone on that level. Arrivals are the least over all paths, so they do not
// depend on the order in which they are found. Each pixel takes its earliest neighbour's label.
//
// A work-item improves the arrivals of a tile until none can be, and wakes the tiles beside it.
// Tiles take turns like the squares of a chessboard, so none reads what another is writing.
//
// In a VOLUME, whose slices are the views' frames, there are six neighbours, and a tile lies in one
// slice.
//
// Build options: T, MARKER, SIDE (of a tile, up to 32), VOLUME.

#include "lib/slices.h"
#include "regions/bits.h"
#include "regions/forest.h"

#define NEVER ULONG_MAX

// Arrivals and links have a frame of one pixel, at which no water arrives.
INLINE u32 places_in_slice(View image) { return (u32)(image.height + 2) * (image.width + 2); }

INLINE u32 place_of(View image, int x, int y, int z)
{
    return (z + VOLUME) * places_in_slice(image) + (u32)(y + 1) * (image.width + 2) + x + 1;
}

INLINE u64 earlier(u64 a, u64 b) { return a < b ? a : b; }

// Ordered as the values are, or with `flip` all ones the other way. NaN comes last.
INLINE u64 level_at(View image, int x, int y, u32 flip)
{
    const T value = ROW(T, image, y)[x];
#if IS_FLOAT(T)
    const u32 bits = value == 0 ? 0 : as_uint(value);
    const u32 rank = value == value ? bits ^ ((u32)(as_int(bits) >> 31) | 0x80000000) ^ flip : ~0u;
#else
    const u32 rank = (IS_SIGNED(T) ? (u32)value ^ 0x80000000 : value) ^ flip;
#endif
    return (u64)rank << 32;
}

INLINE bool is_marker(View markers, int x, int y) { return ROW(MARKER, markers, y)[x] > 0; }

__kernel void start_flood(__global u64 *arrivals, VIEW_ARG(image), VIEW_ARG(markers), int flip)
{
    const View image = VIEW(image), markers = VIEW(markers);
    const int rows = image.height + 2;
    FOR_EACH_ROW(row, rows * (image.frames + 2 * VOLUME)) {
        const int y = row % rows - 1, z = row / rows - VOLUME;
        FOR_EACH_PIXEL(column, image.width + 2) {
            const int x = column - 1;
            const bool is_source = (uint)x < image.width && (uint)y < image.height &&
                                   (uint)z < image.frames && is_marker(frame_of(markers, z), x, y);
            arrivals[place_of(image, x, y, z)] =
                is_source ? level_at(frame_of(image, z), x, y, flip) : NEVER;
        }
    }
}

// `woken` has a frame too, and for each tile the last turn in which one beside it changed.
__kernel void spread(__global u64 *arrivals, __global u32 *woken, __global u32 *last_change,
                     VIEW_ARG(image), int flip, int turn)
{
    const View all_slices = VIEW(image);
    const int z = get_global_id(1) % all_slices.frames, tile_y = get_global_id(1) / all_slices.frames;
    const int tile_x = 2 * get_global_id(0) + (tile_y + z + turn) % 2;
    const View image = frame_of(all_slices, z);
    const int left = tile_x * SIDE, top = tile_y * SIDE;
    const int width = min(SIDE, image.width - left), height = min(SIDE, image.height - top);
    const int tiles_across = (image.width + SIDE - 1) / SIDE + 2;
    const long tiles = (long)tiles_across * ((image.height + SIDE - 1) / SIDE + 2);
    const long stride = image.width + 2, slice = places_in_slice(image);
    __global u32 *tile = woken + (z + VOLUME) * tiles + (long)(tile_y + 1) * tiles_across + tile_x + 1;
    const bool is_first = turn <= 2;
    if (width <= 0 || height <= 0 || !(is_first || *tile == turn - 1))
        return;

    // The pixels to look at, with a row to spare at each end. Later turns begin at the rim,
    // which in a volume is all of them.
    const u32 all = low_bits(width), sides = 1 | 1u << (width - 1);
    u32 waiting[SIDE + 2], columns_changed = 0, rows_changed = 0;
    for (int y = 0; y < height; y++)
        waiting[y + 1] = is_first || VOLUME || y == 0 || y == height - 1 ? all : sides;
    waiting[0] = waiting[height + 1] = 0;

    // Sweeps go down and to the right, and then back, in turn.
    for (int back = 0, any = 1; any; back ^= 1) {
        any = 0;
        for (int n = 0; n < height; n++) {
            const int y = back ? height - 1 - n : n;
            __global u64 *row = arrivals + place_of(image, left, top + y, z);
            u32 changed = 0;
            for (u32 bits = waiting[y + 1]; bits;) {
                const int x = back ? 31 - clz(bits) : lowest_bit(bits);
                const u32 bit = 1u << x;
                u64 earliest = earlier(earlier(row[x - 1], row[x + 1]),
                                       earlier(row[x - stride], row[x + stride]));
                if (VOLUME)
                    earliest = earlier(earliest, earlier(row[x - slice], row[x + slice]));
                const u64 level = level_at(image, left + x, top + y, flip);
                const u64 arrival = earliest < level ? level : earliest + (earliest != NEVER);
                const u32 improved = arrival < row[x] ? bit : 0;
                row[x] = improved ? arrival : row[x];
                changed |= improved;
                bits = (bits ^ bit | (back ? improved >> 1 : improved << 1)) & all;
            }
            waiting[y + 1] = (back ? changed << 1 : changed >> 1) & all;
            waiting[y] |= changed, waiting[y + 2] |= changed;
            columns_changed |= changed, rows_changed |= (u32)(changed != 0) << y;
            any |= changed != 0;
        }
    }
    if (!rows_changed)
        return;
    raise_to(last_change, turn);
    if (columns_changed & 1)
        raise_to(tile - 1, turn);
    if (columns_changed >> (width - 1))
        raise_to(tile + 1, turn);
    if (rows_changed & 1)
        raise_to(tile - tiles_across, turn);
    if (rows_changed >> (height - 1))
        raise_to(tile + tiles_across, turn);
    if (VOLUME)
        raise_to(tile - tiles, turn), raise_to(tile + tiles, turn);
}

// Links each pixel to its earliest neighbour; a marker, or a pixel that stays dry, to itself.
__kernel void link_upstream(__global u32 *links, __global const u64 *arrivals, VIEW_ARG(markers))
{
    const View markers = VIEW(markers);
    const u32 stride = markers.width + 2, slice = places_in_slice(markers);
    FOR_EACH_SLICE_ROW(y, z, markers) {
        FOR_EACH_PIXEL(x, markers.width) {
            const u32 place = place_of(markers, x, y, z);
            const u32 around[6] = {place - slice, place - stride, place - 1,
                                   place + 1,     place + stride, place + slice};
            u32 link = place;
            u64 earliest = is_marker(frame_of(markers, z), x, y) ? 0 : arrivals[place];
            UNROLL for (int n = 1 - VOLUME; n < 5 + VOLUME; n++) {
                const u64 arrival = arrivals[around[n]];
                link = arrival < earliest ? around[n] : link;
                earliest = arrival < earliest ? arrival : earliest;
            }
            links[place] = link;
        }
    }
}

__kernel void paint_flood(VIEW_ARG(dst), __global u32 *links, VIEW_ARG(markers))
{
    const View dst = VIEW(dst), markers = VIEW(markers);
    const u32 stride = dst.width + 2, slice = places_in_slice(dst);
    FOR_EACH_SLICE_ROW(y, z, dst) {
        u32 last_source = 0, label = 0;
        FOR_EACH_PIXEL(x, dst.width) {
            const u32 source = find_root(links, place_of(dst, x, y, z));
            if (source != last_source) {
                const int row = source % slice / stride - 1, front = source / slice - VOLUME;
                const MARKER marker = SLICE_ROW(MARKER, markers, row, front)[source % stride - 1];
                label = marker > 0 ? marker : 0, last_source = source;
            }
            SLICE_ROW(u32, dst, y, z)[x] = label;
        }
    }
}
