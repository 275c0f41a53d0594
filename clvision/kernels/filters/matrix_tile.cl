// Correlation on a GPU with a matrix of signed bytes that is WIDTH wide, for samples of 8 or 16 bits.
//
// A stack is a word with one column's samples from WORD_SAMPLES rows, which one instruction
// multiplies and adds. Two rows of the result share the STACKS stacks that cover their windows, so
// `weights` has, for each stack and each of the two, a word for every column of the matrix.
//
// Build options: T, CHANNELS, OUT, DIVISION, FITS, HALO, STACKS, SUM, WIDTH.
#define TILE_VECTORS 32
#define TILE_ROWS (ROWS - 2 + STACKS * WORD_SAMPLES)
#include "filters/scale.h"
#include "lib/packed.h"
#include "lib/tile.h"

INLINE void read_stacks(uint *stacks, __local const uint4 *at)
{
    uint rows[WORD_SAMPLES][SPAN_WORDS];
    UNROLL for (int r = 0; r < WORD_SAMPLES; r++)
        read_span(rows[r], at + r * TILE_VECTORS);
    UNROLL for (int n = 0; n < 2 * SPAN_WORDS; n++) {
#if BYTES(T) == 1
        const uint upper = pick_bytes(rows[0][n / 2], rows[1][n / 2], 0x5140 + n % 2 * 0x2222);
        const uint lower = pick_bytes(rows[2][n / 2], rows[3][n / 2], 0x5140 + n % 2 * 0x2222);
        stacks[2 * n] = LOW_HALVES(upper, lower), stacks[2 * n + 1] = HIGH_HALVES(upper, lower);
#else
        stacks[n] = pick_bytes(rows[0][n / 2], rows[1][n / 2], 0x5410 + n % 2 * 0x2222);
#endif
    }
}

__kernel void correlate(VIEW_ARG(result), VIEW_ARG(image), Border border,
                        __global const uint *weights, int above, Scale scale)
{
    __local uint4 tile[TILE_LENGTH];
    const View dst = VIEW(result);
    const int top = FIRST_ROW;
    load_tile(tile, VIEW(image), FIRST_MADE - HALO * LANES, top - above, border);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_MADE_VECTOR(r, vector, x, dst, 2) {
        int sums[2][LANES] = {{0}};
        _Pragma("unroll 2") for (int stack = 0; stack < STACKS; stack++) {
            uint stacks[SPAN_WORDS * WORD_SAMPLES];
            read_stacks(stacks, tile + (r + stack * WORD_SAMPLES) * TILE_VECTORS + vector);
            UNROLL for (int n = 0; n < 2 * WIDTH; n++) {
                const uint *first = stacks + HALO * LANES + (n % WIDTH - WIDTH / 2) * CHANNELS;
                const uint weight = weights[stack * 2 * WIDTH + n];
                UNROLL for (int lane = 0; lane < LANES; lane++)
                    sums[n / WIDTH][lane] = add_products(sums[n / WIDTH][lane], first[lane], weight);
            }
        }
        UNROLL for (int n = 0; n < 2; n++)
            if (top + r + n < dst.height)
                STORE(OUT, ROW(OUT, dst, top + r + n), x, dst.width * CHANNELS,
                      scaled(FROM_LANES(s32, sums[n]), scale));
    }
}
