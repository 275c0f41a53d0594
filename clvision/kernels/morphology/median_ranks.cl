// The median of any type under any window, on a CPU, in a time that grows with the window's outline.
//
// A tile, with all that its windows reach, is sorted once. Each sample then has a rank of its own,
// and a window is a set of ranks. The window snakes through the tile, marking the samples that
// enter and leave, while a pivot follows the median from block to block of the set. A rank has a
// byte and not a bit, so that marking it waits for no other mark.
//
// Build options: T.

#include "morphology/median_key.h"

#define BLOCK 64

typedef ulong Eight __attribute__((aligned(1), may_alias));

typedef struct {
    __global uchar *marks;
    uint pivot; // the first rank of a block
    int below;  // members before it
} RankSet;

// Fills `order` with the indices of `keys` in rising order, a byte at a time from the lowest.
INLINE void sort(__global uint *order, __global uint *spare, __global const uint *keys, int count)
{
    __global uint *from = BYTES(T) % 2 ? order : spare, *to = from;
    UNROLL for (int shift = 0; shift < BITS; shift += 8) {
        uint starts[256];
        for (int digit = 0; digit < 256; digit++)
            starts[digit] = 0;
        for (int n = 0; n < count; n++)
            starts[keys[n] >> shift & 255]++;
        for (uint digit = 0, sum = 0; digit < 256; digit++) {
            sum += starts[digit];
            starts[digit] = sum - starts[digit];
        }
        for (int n = 0; n < count; n++) {
            const uint index = shift ? from[n] : n;
            to[starts[keys[index] >> shift & 255]++] = index;
        }
        from = to;
        to = to == order ? spare : order;
    }
}

INLINE void mark(RankSet *set, uint rank, bool enters)
{
    set->marks[rank] = enters;
    set->below += enters ? rank < set->pivot : -(rank < set->pivot);
}

// `edges` are pairs of offsets: a sample that leaves and one that enters, or with `back` the reverse.
INLINE void slide(RankSet *set, __global const uint *ranks, __global const int *edges, int count,
                  int back)
{
    _Pragma("clang loop vectorize(disable) unroll_count(2)") for (int n = 0; n < count; n++) {
        mark(set, ranks[edges[2 * n + back]], false);
        mark(set, ranks[edges[2 * n + 1 - back]], true);
    }
}

// The block at the pivot as one word. A product gathers the low bits of eight bytes in its top byte.
INLINE ulong block_bits(const RankSet *set)
{
    ulong bits = 0;
    UNROLL for (int n = 0; n < BLOCK; n += 8)
        bits |= *(__global const Eight *)(set->marks + set->pivot + n) * 0x0102040810204080ul >> 56 << n;
    return bits;
}

INLINE int block_count(const RankSet *set)
{
    ulong bytes = 0;
    UNROLL for (int n = 0; n < BLOCK; n += 8)
        bytes += *(__global const Eight *)(set->marks + set->pivot + n);
    return bytes * 0x0101010101010101ul >> 56;
}

// The member that has `lower` others below it.
INLINE int member(RankSet *set, int lower)
{
    while (set->below > lower) {
        set->pivot -= BLOCK;
        set->below -= block_count(set);
    }
    for (int count; set->below + (count = block_count(set)) <= lower; set->pivot += BLOCK)
        set->below += count;
    const ulong word = block_bits(set);
    int bit = 0;
    UNROLL for (int step = BLOCK / 2; step > 0; step /= 2)
        bit += (int)popcount(word & ((1ul << (bit + step)) - 1)) <= lower - set->below ? step : 0;
    return set->pivot + bit;
}

// A work-item takes every so many tiles of one channel, and has four rows of `scratch`. A tile's
// rows there are `pitch` apart. `rightward` is also the window: the two ends of each of its runs.
__kernel void median_ranks(VIEW_ARG(result), VIEW_ARG(image), Border border, VIEW_ARG(scratch),
                           __global const int *rightward, int runs, __global const int *downward,
                           int columns, int lower, int left, int top, int tile_width,
                           int tile_height, int pitch, int count)
{
    const View dst = VIEW(result), src = VIEW(image), memory = VIEW(scratch);
    const int worker = get_global_id(0), channels = src.channels;
    __global uint *keys = ROW(uint, memory, 4 * worker), *order = ROW(uint, memory, 4 * worker + 1);
    __global uint *ranks = ROW(uint, memory, 4 * worker + 2);
    __global uchar *marks = ROW(uchar, memory, 4 * worker + 3);
    const long across = (src.width + tile_width - 1) / tile_width;
    const long jobs = across * ((src.height + tile_height - 1) / tile_height) * channels;

    for (long job = worker; job < jobs; job += get_global_size(0)) {
        const int channel = job % channels;
        const int x0 = job / channels % across * tile_width, y0 = job / channels / across * tile_height;
        for (int y = 0; y < count / pitch; y++) {
            __global const T *row = BORDERED_ROW(T, src, y0 + y - top, border);
            for (int x = 0; x < pitch; x++)
                keys[y * pitch + x] =
                    to_key(BORDERED_SAMPLE(T, row, x0 + x - left, channel, src.width, channels, border));
        }
        sort(order, ranks, keys, count);
        for (int n = 0; n < count; n++)
            ranks[order[n]] = n;

        RankSet set = {marks, 0, 0};
        for (int n = 0; n < count + BLOCK; n += LANES)
            STORE_AT(u8, marks + n, SPLAT(u8, 0));
        for (int run = 0; run < runs; run++)
            for (int n = rightward[2 * run]; n < rightward[2 * run + 1]; n++)
                mark(&set, ranks[n], true);

        const int width = min(tile_width, src.width - x0), height = min(tile_height, src.height - y0);
        for (int y = 0, x = 0; y < height; y++) {
            __global T *out = ROW(T, dst, y0 + y) + x0 * channels + channel;
            const int back = y % 2;
            if (y)
                slide(&set, ranks + (y - 1) * pitch + x, downward, columns, 0);
            for (int n = 0; n < width; n++) {
                if (n) {
                    slide(&set, ranks + y * pitch + x - back, rightward, runs, back);
                    x += 1 - 2 * back;
                }
                out[x * channels] = from_key(keys[order[member(&set, lower)]]);
            }
        }
    }
}
