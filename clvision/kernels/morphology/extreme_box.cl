// Dilation or erosion by a box of WIDTH × HEIGHT on a GPU, in one pass. LEFT and ABOVE are how far
// it reaches. A work-item first takes a word's column of the tile, and leaves the extremes down it
// in place; it then takes vectors of those across.
//
// Build options: T, CHANNELS, ABOVE, HALO, HEIGHT, LARGEST, LEFT, WIDTH.
#define TILE_VECTORS 32
#define TILE_ROWS (ROWS + HEIGHT - 1)
#include "lib/pairs.h"
#include "lib/tile.h"
#include "morphology/extreme.h"

// Every `step`th of `count` results is the extreme of `length` such terms, by van Herk's method
// (see extreme_rows.cl).
INLINE void of_runs(uint *results, const uint *terms, int count, int step, int length)
{
    UNROLL for (int start = 0; start < count; start += length * step) {
        const uint *block = terms + start;
        uint ending = block[(length - 1) * step], starting = ending;
        UNROLL for (int n = length - 1; n >= 0; n--) {
            ending = n == length - 1 ? ending : EXTREME_HALVES(ending, block[n * step]);
            if (start + n * step < count)
                results[start + n * step] = ending;
        }
        UNROLL for (int n = 1; n < length; n++)
            if (start + n * step < count) {
                const uint next = block[(length - 1 + n) * step];
                starting = n == 1 ? next : EXTREME_HALVES(starting, next);
                results[start + n * step] = EXTREME_HALVES(results[start + n * step], starting);
            }
    }
}

INLINE void down(__local uint *column)
{
    uint terms[WORD_PAIRS][TILE_ROWS], results[WORD_PAIRS][ROWS];
    UNROLL for (int r = 0; r < TILE_ROWS; r++) {
        const uint word = column[r * TILE_GROUP];
        UNROLL for (int pair = 0; pair < WORD_PAIRS; pair++)
            terms[pair][r] = ordered_pair(&word, pair, WORD_PAIRS);
    }
    UNROLL for (int pair = 0; pair < WORD_PAIRS; pair++)
        of_runs(results[pair], terms[pair], ROWS, 1, HEIGHT);
    UNROLL for (int r = 0; r < ROWS; r++) {
        uint word, pairs[2] = {results[0][r], results[WORD_PAIRS - 1][r]};
        unpair(&word, pairs, 1);
        column[r * TILE_GROUP] = word;
    }
}

INLINE VEC(T) across(__local const uint4 *at)
{
    uint words[SPAN_WORDS], terms[PAIRS + (WIDTH - 1) * CHANNELS];
    read_span(words, at);
    UNROLL for (int n = 0; n < PAIRS + (WIDTH - 1) * CHANNELS; n++)
        terms[n] = ordered_pair(words, HALO * LANES - LEFT * CHANNELS + n, PAIRS);
    uint results[PAIRS];
    UNROLL for (int channel = 0; channel < CHANNELS; channel++)
        of_runs(results + channel, terms + channel, PAIRS - channel, CHANNELS, WIDTH);
    return unpaired(FROM_PAIRS(results));
}

__kernel void extreme_of_box(VIEW_ARG(result), VIEW_ARG(image), Border border)
{
    __local uint4 tile[TILE_LENGTH];
    const View dst = VIEW(result);
    load_tile(tile, VIEW(image), FIRST_MADE - HALO * LANES, FIRST_ROW - ABOVE, border);
    barrier(CLK_LOCAL_MEM_FENCE);
    down((__local uint *)tile + get_local_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_MADE_VECTOR(r, vector, x, dst, 1)
        STORE(T, ROW(T, dst, FIRST_ROW + r), x, dst.width * CHANNELS,
              across(tile + r * TILE_VECTORS + vector));
}
