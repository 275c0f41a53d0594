// Sums of integers under a box of WIDTH × HEIGHT on a GPU, in one pass: running sums down the
// columns of a tile, and then along vectors of those.
//
// Build options: T, CHANNELS, OUT, DIVISION, FITS, HALO, HEIGHT, SUM, WIDTH.
#include "filters/scale.h"
#include "filters/tile_sums.h"
#include "lib/pairs.h"

#define TERM(word, odd) (BYTES(T) == 1 ? summable_pair(word, odd, 2) : (uint)get_sample(word, odd))

INLINE void down(__local uint *column)
{
    uint words[TILE_ROWS];
    read_column(words, column);
    UNROLL for (int odd = 0; odd < 2; odd++) {
        uint sum = 0;
        UNROLL for (int r = 0; r < TILE_ROWS; r++) {
            sum += TERM(words + r, odd) - (r < HEIGHT ? 0 : TERM(words + r - HEIGHT, odd));
            if (r >= HEIGHT - 1)
                SUMS_AT(column, r - HEIGHT + 1, odd) = sum;
        }
    }
}

INLINE VEC(s32) across(const uint *columns)
{
    const uint *first = columns + HALO * LANES - WIDTH / 2 * CHANNELS;
    int sums[LANES] = {0};
    UNROLL for (int lane = 0; lane < CHANNELS; lane++)
        UNROLL for (int x = 0; x < WIDTH; x++)
            sums[lane] += first[lane + x * CHANNELS];
    UNROLL for (int lane = 0; lane < LANES - CHANNELS; lane++)
        sums[lane + CHANNELS] = sums[lane] + first[lane + WIDTH * CHANNELS] - first[lane];
    return FROM_LANES(s32, sums);
}

__kernel void box(VIEW_ARG(result), VIEW_ARG(image), Border border, Scale scale)
{
    __local uint4 tile[SUMS_LENGTH];
    const View dst = VIEW(result);
    load_tile(tile, VIEW(image), FIRST_MADE - HALO * LANES, FIRST_ROW - HEIGHT / 2, border);
    barrier(CLK_LOCAL_MEM_FENCE);
    down((__local uint *)tile + get_local_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_MADE_VECTOR(r, vector, x, dst, 1) {
        uint columns[SPAN_SAMPLES];
        read_sums(columns, tile, r, vector);
        STORE(OUT, ROW(OUT, dst, FIRST_ROW + r), x, dst.width * CHANNELS,
              scaled(across(columns), scale));
    }
}
