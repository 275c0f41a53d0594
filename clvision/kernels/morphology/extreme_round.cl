// Dilation or erosion on a GPU by a window whose rows are all centred, such as a disk, in one pass.
// REACHES lists how far each of its 2 RADIUS_Y + 1 rows goes either way, up to RADIUS_X.
//
// A work-item goes down a word's column. For each row that it meets, it finds the extremes of ever
// wider runs, and hands one to each of the results that are under way in its registers.
//
// Build options: T, CHANNELS, HALO, LARGEST, RADIUS_X, RADIUS_Y, REACHES.
#define TILE_VECTORS (32 + 2 * HALO)
#define TILE_ROWS 16
#include "lib/pairs.h"
#include "lib/tile.h"
#include "morphology/extreme.h"

#define SIDE_WORDS ((RADIUS_X * CHANNELS * BYTES(T) + 3) / 4)

// The extremes of the runs around a pair, by how far they reach.
INLINE void runs_around(uint *runs, __local const uint *at, int pair)
{
    uint words[2 * SIDE_WORDS + 1];
    UNROLL for (int n = 0; n <= 2 * SIDE_WORDS; n++)
        words[n] = at[n - SIDE_WORDS];
#define TAP(x) ordered_pair(words, SIDE_WORDS * WORD_SAMPLES + pair + (x) * CHANNELS, WORD_PAIRS)
    runs[0] = TAP(0);
    UNROLL for (int x = 1; x <= RADIUS_X; x++)
        runs[x] = EXTREME_HALVES(EXTREME_HALVES(runs[x - 1], TAP(-x)), TAP(x));
}

// Two rows at a time, as an instruction can compare three. `results` has those that are under way,
// from the oldest; its first two are complete afterwards.
INLINE void meet_rows(uint *results, __local const uint *at, int pair)
{
    const int reaches[] = {REACHES}, last = 2 * RADIUS_Y;
    uint upper[RADIUS_X + 1], lower[RADIUS_X + 1];
    runs_around(upper, at, pair), runs_around(lower, at + 4 * TILE_VECTORS, pair);
    results[0] = EXTREME_HALVES(results[2], upper[reaches[last]]);
    UNROLL for (int n = 1; n < last; n++)
        results[n] = EXTREME_HALVES(EXTREME_HALVES(results[n + 2], upper[reaches[last - n]]),
                                    lower[reaches[last + 1 - n]]);
    results[last] = EXTREME_HALVES(upper[reaches[0]], lower[reaches[1]]);
    results[last + 1] = lower[reaches[0]];
}

__kernel void extreme_of_round(VIEW_ARG(result), VIEW_ARG(image), Border border, int band_rows)
{
    __local uint4 tile[TILE_LENGTH];
    const View dst = VIEW(result);
    const int item = get_local_id(0), left = (int)get_group_id(0) * TILE_GROUP * WORD_SAMPLES;
    const int top = (int)get_group_id(1) * band_rows, x = left + item * WORD_SAMPLES;
    const int rows = min(band_rows, dst.height - top), stored = x < dst.width * CHANNELS ? rows : 0;
    __local const uint *column = (__local const uint *)(tile + HALO) + item;
    uint results[WORD_PAIRS][2 * RADIUS_Y + 2] = {{0}};
    for (int first = -2 * RADIUS_Y; first < rows; first += TILE_ROWS) {
        load_tile(tile, VIEW(image), left - HALO * LANES, top + first + RADIUS_Y, border);
        barrier(CLK_LOCAL_MEM_FENCE);
        _Pragma("unroll 1") for (int r = 0; r < TILE_ROWS; r += 2) {
            UNROLL for (int pair = 0; pair < WORD_PAIRS; pair++)
                meet_rows(results[pair], column + r * 4 * TILE_VECTORS, pair);
            UNROLL for (int n = 0; n < 2; n++) {
                uint word, pairs[2] = {results[0][n], results[WORD_PAIRS - 1][n]};
                unpair(&word, pairs, 1);
                // Rows are padded to whole words.
                if ((uint)(first + r + n) < stored)
                    *(__global uint *)(ROW(T, dst, top + first + r + n) + x) = word;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
