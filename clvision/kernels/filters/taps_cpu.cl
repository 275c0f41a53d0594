// Correlation with a matrix of any size on a CPU, as a list of its weights that are not 0. `places`
// has each one's (samples across, rows down) from the matrix's corner.
//
// A work-item goes down a band of rows, STRIP samples at a time. Each row is widened and given its
// border once, in a ring of `height` lines that stays in the cache. With PAIRED an entry holds a
// sample and the one below it as two s16, and so does a weight: one instruction then does two taps.
//
// Build options: T, OUT, DIVISION, FITS, PAIRED, STRIP, SUM.

#include "filters/scale.h"

// Vectors that are summed together, in registers.
#define BLOCK 8

INLINE VEC(SUM) entries(__global const T *row, __global const T *below, int x, View src, Border border)
{
    const VEC(SUM) samples = CONVERT(SUM, LOAD_BORDERED(T, row, x, src.width, src.channels, border));
#if PAIRED
    const VEC(s32) next = CONVERT(s32, LOAD_BORDERED(T, below, x, src.width, src.channels, border));
    return (samples & 0xFFFF | next << 16) ^ (BYTES(T) == 2 && !IS_SIGNED(T) ? (s32)0x80008000 : 0);
#else
    return samples;
#endif
}

INLINE VEC(SUM) times(VEC(SUM) values, SUM weight)
{
#if PAIRED
    return multiply_add_pairs(as_short16(values), as_short16(SPLAT(s32, weight)));
#else
    return values * weight;
#endif
}

__kernel void weigh_taps(VIEW_ARG(result), VIEW_ARG(image), Border border, __global const int *places,
                         __global const SUM *weights, int count, int reach, int above, int height,
                         SUM start, Scale scale, VIEW_ARG(scratch), int band_rows)
{
    const View dst = VIEW(result), src = VIEW(image), rings = VIEW(scratch);
    const int band = get_global_id(0), top = band * band_rows, samples = dst.width * dst.channels;

    for (int left = 0; left < samples; left += STRIP) {
        const int length = min(STRIP, samples - left);
        int oldest = 0;
        for (int y = top - height + 1; y < min(top + band_rows, dst.height); y++) {
            __global const T *row = BORDERED_ROW(T, src, y - above + height - 1, border);
            __global const T *below = BORDERED_ROW(T, src, y - above + height, border);
            __global SUM *line = ROW(SUM, rings, band * height + oldest);
            for (int x = 0; x < length + 2 * reach; x += LANES)
                STORE_AT(SUM, line + x, entries(row, below, left - reach + x, src, border));
            oldest = oldest + 1 < height ? oldest + 1 : 0;

            for (int x = 0; y >= top && x < length; x += BLOCK * LANES) {
                VEC(SUM) sums[BLOCK];
                UNROLL for (int n = 0; n < BLOCK; n++)
                    sums[n] = SPLAT(SUM, start);
                for (int tap = 0; tap < count; tap++) {
                    const int slot = oldest + places[2 * tap + 1];
                    line = ROW(SUM, rings, band * height + (slot < height ? slot : slot - height));
                    __global const SUM *at = line + x + places[2 * tap];
                    UNROLL for (int n = 0; n < BLOCK; n++)
                        sums[n] += times(LOAD_AT(SUM, at + n * LANES), weights[tap]);
                }
                UNROLL for (int n = 0; n < BLOCK; n++)
                    STORE(OUT, ROW(OUT, dst, y), left + x + n * LANES, samples,
                          scaled(sums[n], scale));
            }
        }
    }
}
