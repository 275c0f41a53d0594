// A separable filter of WIDTH × HEIGHT on a GPU, for sums that have twice the bytes of a sample:
// down the columns of a tile, and then across. Going down, a vector's lanes are rows.
//
// Build options: T, CHANNELS, OUT, ANCHORED, DIVISION, DIVISOR, FITS, FRACTION_BITS, HALO, HEIGHT,
// SUM, SYMMETRIC, WIDTH.
#include "filters/scale.h"
#include "filters/separable.h"
#include "filters/tile_sums.h"

INLINE VEC(SUM) filtered(const SUM *centre, int step, Weights weights, int radius)
{
    Total total = begin(FROM_LANES(SUM, centre), weights);
    UNROLL for (int distance = 1; distance <= radius; distance++)
        add_pair(&total, FROM_LANES(SUM, centre - distance * step),
                 FROM_LANES(SUM, centre + distance * step), weights, distance);
    return end(total);
}

INLINE void down(__local uint *column, Weights weights)
{
    uint words[TILE_ROWS];
    read_column(words, column);
    _Pragma("unroll 1") for (int odd = 0; odd < 2; odd++) {
        SUM terms[WORD_SAMPLES / 2][TILE_ROWS];
        UNROLL for (int r = 0; r < TILE_ROWS; r++) {
            const uint word = words[r] >> odd * SAMPLE_BITS;
            UNROLL for (int n = 0; n < WORD_SAMPLES / 2; n++)
                terms[n][r] = widened(SPLAT(T, get_sample(&word, 2 * n))).s0;
        }
        UNROLL for (int top = 0; top < ROWS; top += LANES) {
            VEC(u32) bits = SPLAT(u32, 0);
            UNROLL for (int n = 0; n < WORD_SAMPLES / 2; n++)
                bits |= REINTERPRET(u32, filtered(terms[n] + top + HEIGHT / 2, 1, weights, HEIGHT / 2))
                        << 16 * n;
            uint sums[LANES];
            TO_LANES(u32, sums, bits);
            UNROLL for (int r = 0; r < LANES; r++)
                SUMS_AT(column, top + r, odd) = sums[r];
        }
    }
}

__kernel void separable(VIEW_ARG(result), VIEW_ARG(image), Border border,
                        Weights restrict weights, Scale scale)
{
    __local uint4 tile[SUMS_LENGTH];
    const View dst = VIEW(result);
    load_tile(tile, VIEW(image), FIRST_MADE - HALO * LANES, FIRST_ROW - HEIGHT / 2, border);
    barrier(CLK_LOCAL_MEM_FENCE);
    down((__local uint *)tile + get_local_id(0), weights + WIDTH + HEIGHT / 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_MADE_VECTOR(r, vector, x, dst, 1) {
        uint bits[SPAN_SAMPLES];
        SUM columns[SPAN_SAMPLES];
        read_sums(bits, tile, r, vector);
        UNROLL for (int n = 0; n < SPAN_SAMPLES; n++)
            columns[n] = JOIN(as_, OPENCL_NAME(SUM))(bits[n]);
        const VEC(SUM) sums = filtered(columns + HALO * LANES, CHANNELS, weights + WIDTH / 2, WIDTH / 2);
        STORE(OUT, ROW(OUT, dst, FIRST_ROW + r), x, dst.width * CHANNELS, scaled(sums, scale));
    }
}
