// A part of an image in local memory, border included, for a GPU's kernels with wide windows. They
// then read it at fixed offsets and know of no edges.
//
//   T, CHANNELS                 build options; LANES must be the default for T
//   TILE_ROWS, TILE_VECTORS     its size, in rows and in vectors of a row
//   HALO                        how many vectors beyond either end of a row may be read
//
// A group of TILE_GROUP work-items calls load_tile together, and then needs a barrier.
#include "lib/words.h"

#define TILE_GROUP 128
#define TILE_LENGTH (TILE_ROWS * TILE_VECTORS)

INLINE void load_tile(__local uint4 *tile, View src, int left, int top, Border border)
{
    const int item = get_local_id(0), samples = src.width * CHANNELS;
    const int full_end = samples / LANES * LANES;
#define ROW_OF(n) (top + (int)((uint)(n) / TILE_VECTORS))
#define COLUMN_OF(n) (left + (int)((uint)(n) % TILE_VECTORS) * LANES)

    // No branch comes between the loads, so all are under way at once. Rows are padded.
    UNROLL for (int first = 0; first < TILE_LENGTH; first += TILE_GROUP) {
        const int n = first + item, x = COLUMN_OF(n), y = ROW_OF(n);
        const bool inside = n < TILE_LENGTH && (uint)x < full_end && (uint)y < src.height;
        const uint4 words = *(__global const uint4 *)(ROW(T, src, inside ? y : 0) + (inside ? x : 0));
        if (inside)
            tile[n] = words;
    }

    if (top < 0 || top + TILE_ROWS > src.height)
        for (int n = item; n < TILE_LENGTH; n += TILE_GROUP) {
            const int x = COLUMN_OF(n), y = ROW_OF(n);
            if ((uint)x < full_end && (uint)y >= src.height) {
                __global const T *row = BORDERED_ROW(T, src, y, border);
                tile[n] = row ? *(__global const uint4 *)(row + x)
                              : as_uint4(LOAD_BORDERED(T, row, x, src.width, CHANNELS, border));
            }
        }

    // What lies before and after the whole vectors is shared out a sample at a time.
    const int before = max(-left, 0), after = full_end - left;
    const int end = min(samples - left + HALO * LANES, TILE_VECTORS * LANES);
    const uint count = before + max(end - after, 0);
    for (uint n = item; n < count * TILE_ROWS; n += TILE_GROUP) {
        const int r = n % TILE_ROWS, at = n / TILE_ROWS + (n / TILE_ROWS < before ? 0 : after - before);
        const int channel = modulo(left + at, CHANNELS), pixel = (left + at - channel) / CHANNELS;
        ((__local T *)(tile + r * TILE_VECTORS))[at] = BORDERED_SAMPLE(
            T, BORDERED_ROW(T, src, top + r, border), pixel, channel, src.width, CHANNELS, border);
    }
}

// The words of the vector at `from` and of HALO vectors on either side.
#define SPAN_WORDS (4 * (2 * HALO + 1))
INLINE void read_span(uint *words, __local const uint4 *from)
{
    UNROLL for (int n = 0; n <= 2 * HALO; n++)
        vstore4(from[n - HALO], n, words);
}

// A tile that is 32 vectors wide makes all of those but its halo, from sample FIRST_MADE of the ROWS
// rows from FIRST_ROW. This shares out those vectors, in every `step`th row r.
#define MADE (TILE_VECTORS - 2 * HALO)
#define FIRST_MADE ((int)get_group_id(0) * MADE * LANES)
#define FOR_EACH_MADE_VECTOR(r, vector, x, dst, step)                                             \
    for (int vector = HALO + (int)get_local_id(0) % 32, r = (int)get_local_id(0) / 32 * (step),   \
             x = FIRST_MADE + (vector - HALO) * LANES,                                            \
             is_made = vector < HALO + MADE && x < dst.width * CHANNELS;                          \
         is_made && r < min(ROWS, dst.height - FIRST_ROW); r += TILE_GROUP / 32 * (step))
