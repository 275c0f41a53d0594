// A tile (lib/tile.h) whose samples are replaced by sums down their columns, which need twice the
// room. For each row of the result, one row of the tile gets the sums of the even samples, and the
// next those of the odd ones. A work-item has one word's column, so it needs no barrier for this.
#define TILE_VECTORS 32
#define TILE_ROWS (ROWS + HEIGHT - 1)
#include "lib/tile.h"

#define SUMS_LENGTH (2 * ROWS * TILE_VECTORS)
#define SUMS_AT(column, r, odd) (column)[(2 * (r) + (odd)) * TILE_GROUP]

INLINE void read_column(uint *words, __local const uint *column)
{
    UNROLL for (int r = 0; r < TILE_ROWS; r++)
        words[r] = column[r * TILE_GROUP];
}

// The bits of the sums for a vector of row r, with those of its halo.
#define SPAN_SAMPLES (SPAN_WORDS * WORD_SAMPLES)
INLINE void read_sums(uint *sums, __local const uint4 *tile, int r, int vector)
{
    uint words[2][SPAN_WORDS];
    UNROLL for (int odd = 0; odd < 2; odd++)
        read_span(words[odd], tile + (2 * r + odd) * TILE_VECTORS + vector);
    UNROLL for (int n = 0; n < SPAN_SAMPLES; n++) {
        const uint word = words[n % 2][n / WORD_SAMPLES];
        sums[n] = BYTES(T) == 2 ? word : n % 4 < 2 ? word & 0xFFFF : word >> 16;
    }
}
