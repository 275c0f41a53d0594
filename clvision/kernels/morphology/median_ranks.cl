// The median of any type under any window, on a CPU, in a time that grows with the window's outline.
//
// A tile, with all that its windows reach, is sorted once. Each sample then has a rank of its own,
// and a window is a set of ranks, a bit each. The window snakes through the tile, flipping the bits
// of the samples that enter and leave, while a pivot follows the median from word to word.

#include "morphology/median_key.h"

typedef struct {
    __global ulong *bits;
    int pivot, below; // `below` bits are set in the words before `pivot`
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

INLINE void flip(RankSet *set, uint rank, int change)
{
    set->bits[rank / 64] ^= 1ul << rank % 64;
    set->below += rank < 64u * set->pivot ? change : 0;
}

// `edges` are pairs of offsets: a sample that leaves and one that enters, or with `back` the reverse.
INLINE void slide(RankSet *set, __global const uint *ranks, __global const int *edges, int count,
                  int back)
{
    for (int n = 0; n < count; n++) {
        flip(set, ranks[edges[2 * n + back]], -1);
        flip(set, ranks[edges[2 * n + 1 - back]], 1);
    }
}

// The member that has `lower` others below it.
INLINE int member(RankSet *set, int lower)
{
    while (set->below > lower)
        set->below -= popcount(set->bits[--set->pivot]);
    while (set->below + (int)popcount(set->bits[set->pivot]) <= lower)
        set->below += popcount(set->bits[set->pivot++]);
    const ulong word = set->bits[set->pivot];
    int bit = 0;
    UNROLL for (int step = 32; step > 0; step /= 2)
        bit += (int)popcount(word & ((1ul << (bit + step)) - 1)) <= lower - set->below ? step : 0;
    return 64 * set->pivot + bit;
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
    // A row may start half way into a word.
    __global ulong *bits = ROW(ulong, memory, 0) + ((4 * worker + 3) * memory.stride_y + 7) / 8;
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

        RankSet set = {bits, 0, 0};
        for (int n = 0; n < (count + 63) / 64; n++)
            bits[n] = 0;
        for (int run = 0; run < runs; run++)
            for (int n = rightward[2 * run]; n < rightward[2 * run + 1]; n++)
                flip(&set, ranks[n], 1);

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
