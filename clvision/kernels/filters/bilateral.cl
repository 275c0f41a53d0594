// The bilateral filter. `spread` lays the channels out as planes with the border around them, so
// that `bilateral` reads each neighbour with a plain load. Plane c of padded row y is row
// y × CHANNELS + c, and the image starts `margin` samples in, a multiple of LANES.
//
// Build options: T, CHANNELS.

#include "lib/planes.h"
#define S T
#include "lib/planes.inc"

__kernel void spread(VIEW_ARG(result), VIEW_ARG(image), Border border, int margin, int radius)
{
    const View dst = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, dst.height / CHANNELS) FOR_EACH_VECTOR(x, dst.width) {
        __global const T *row = BORDERED_ROW(T, src, y - radius, border);
        if (row && x >= margin && x - margin + LANES <= src.width) {
            VEC(T) planes[CHANNELS];
            LOAD_PLANES(T, planes, CHANNELS, row, x - margin, src.width);
            UNROLL for (int c = 0; c < CHANNELS; c++)
                STORE(T, ROW(T, dst, y * CHANNELS + c), x, dst.width, planes[c]);
        } else {
            for (int c = 0; c < CHANNELS; c++)
                for (int at = x; at < x + LANES; at++)
                    ROW(T, dst, y * CHANNELS + c)[at] =
                        BORDERED_SAMPLE(T, row, at - margin, c, src.width, CHANNELS, border);
        }
    }
}

// Weights below 2 to the minus this count for nothing.
#define FAINTEST 60.0f

// 2 to the power of -x, within 4e-6; the built-in differs from device to device.
// Adding ROUNDER leaves the nearest integer in the lowest bits, and a polynomial does the rest.
INLINE VEC(f32) halved(VEC(f32) x)
{
    const float ROUNDER = 12582912.0f;
    const VEC(f32) rounded = x + ROUNDER, rest = rounded - ROUNDER - x, square = rest * rest;
    const VEC(f32) power = (rest * 0.69312418f + 1.0f) +
                           square * ((rest * 0.05590651f + 0.24024099f) + square * 0.00958289f);
    return REINTERPRET(f32, REINTERPRET(u32, power) - (REINTERPRET(u32, rounded) << 23));
}

// Each neighbour but the centre has a place (across, down) and the exponent of its weight in space.
// A colour distance times `scale`, squared, is the exponent of its weight in colour.
__kernel void bilateral(VIEW_ARG(result), VIEW_ARG(padded), int margin, int radius,
                        __global const int *places, __global const float *exponents, int count,
                        float scale, int truncate)
{
    const View dst = VIEW(result), src = VIEW(padded);
    const long plane = src.stride_y / BYTES(T);
    FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(x, dst.width) {
        __global const T *at = ROW(T, src, (y + radius) * CHANNELS) + margin + x;
        VEC(f32) centre[CHANNELS], sums[CHANNELS], total = SPLAT(f32, 1);
        UNROLL for (int c = 0; c < CHANNELS; c++)
            centre[c] = CONVERT(f32, LOAD_AT(T, at + c * plane)), sums[c] = SPLAT(f32, 0);

        for (int tap = 0; tap < count; tap++) {
            __global const T *neighbour = at + places[2 * tap + 1] * CHANNELS * plane + places[2 * tap];
            VEC(f32) differences[CHANNELS], distance;
            UNROLL for (int c = 0; c < CHANNELS; c++) {
                differences[c] = CONVERT(f32, LOAD_AT(T, neighbour + c * plane)) - centre[c];
                const VEC(f32) size = REINTERPRET(f32, REINTERPRET(s32, differences[c]) & 0x7FFFFFFF);
                distance = CHANNELS == 1 ? differences[c] : c == 0 ? size : distance + size;
            }
            distance *= scale;
            const VEC(f32) exponent = distance * distance + exponents[tap];
            // As bits, a minimum is one instruction, and NaN is the largest.
            const VEC(f32) capped =
                REINTERPRET(f32, MIN(u32, REINTERPRET(u32, exponent), SPLAT(u32, as_uint(FAINTEST))));
            const VEC(f32) weight = halved(capped);
            UNROLL for (int c = 0; c < CHANNELS; c++) {
                if (IS_FLOAT(T))
                    differences[c] = exponent < FAINTEST ? differences[c] : SPLAT(f32, 0);
                sums[c] += differences[c] * weight;
            }
            total += weight;
        }

        VEC(T) planes[CHANNELS];
        UNROLL for (int c = 0; c < CHANNELS; c++)
            planes[c] = ROUND_TO(T, centre[c] + sums[c] / total, truncate);
        STORE_PLANES(T, ROW(T, dst, y), x, dst.width, planes, CHANNELS);
    }
}
