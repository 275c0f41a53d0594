// Columns `left` and on of the image become the rows of the result. Vectors are 16 bytes.
//
// A CPU's work-item goes down a strip TILE pixels wide, so that it uses whole cache lines on both
// sides, and turns squares of LANES pixels in registers. A GPU's group moves a square of TILE
// pixels through local memory, so that its loads and its stores both run along rows.
//
// Build options: T, CHANNELS, GROUP, TILE.

#define FIRST_COLUMN (left - left % LANES + (int)get_group_id(0) * TILE)

#if ON_CPU

#include "lib/planes.h"
#define S T
#include "lib/planes.inc"

#define ZIP_INDEX(lane, from) ((lane) % 2 * LANES + (lane) / 2 + (from))
#define ZIP(a, b, from) SHUFFLE(a, b, EACH_LANE(ZIP_INDEX, from))

// Each round of zipping moves one bit of the row's number into the lane's.
INLINE void turn_square(VEC(T) square[LANES][CHANNELS], int channel)
{
    UNROLL for (int round = 1; round < LANES; round *= 2) {
        VEC(T) zipped[LANES];
        UNROLL for (int n = 0; n < LANES / 2; n++) {
            const VEC(T) upper = square[n][channel], lower = square[n + LANES / 2][channel];
            zipped[2 * n] = ZIP(upper, lower, 0), zipped[2 * n + 1] = ZIP(upper, lower, LANES / 2);
        }
        UNROLL for (int n = 0; n < LANES; n++)
            square[n][channel] = zipped[n];
    }
}

INLINE void move_square(View dst, View src, int x, int y, int left)
{
    VEC(T) square[LANES][CHANNELS];
    UNROLL for (int n = 0; n < LANES; n++)
        LOAD_PLANES(T, square[n], CHANNELS, ROW(T, src, y + n) + x * CHANNELS, 0, LANES);
    UNROLL for (int channel = 0; channel < CHANNELS; channel++)
        turn_square(square, channel);
    UNROLL for (int n = 0; n < LANES; n++)
        STORE_PLANES(T, ROW(T, dst, x - left + n) + y * CHANNELS, 0, LANES, square[n], CHANNELS);
}

__kernel void transpose(VIEW_ARG(result), VIEW_ARG(image), int left)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int begin = max(FIRST_COLUMN, left), end = min(FIRST_COLUMN + TILE, left + dst.height);
    if (end - begin < LANES || src.height < LANES) {
        for (int y = 0; y < src.height; y++)
            for (int x = begin; x < end; x++)
                UNROLL for (int channel = 0; channel < CHANNELS; channel++)
                    ROW(T, dst, x - left)[y * CHANNELS + channel] =
                        ROW(T, src, y)[x * CHANNELS + channel];
        return;
    }
    // The last squares overlap their neighbours, and so are whole.
    for (int top = 0; top < src.height; top += TILE) {
        const int next = top + TILE;
        for (int n = 0; n < TILE; n++)
            UNROLL for (int at = 0; at <= TILE * CHANNELS; at += CACHE_LINE / BYTES(T)) {
                PREFETCH(ROW(T, src, next + n) + begin * CHANNELS + at);
                PREFETCH(ROW(T, dst, begin - left + n) + next * CHANNELS + at);
            }
        for (int x = begin; x < end; x += LANES)
            for (int y = top; y < min(top + TILE, src.height); y += LANES)
                move_square(dst, src, min(x, end - LANES), min(y, src.height - LANES), left);
    }
}

#else

#define VECTORS (TILE * CHANNELS / LANES)
// An odd number of words, so that a column is spread over the banks.
#define PITCH (4 * VECTORS + 1)

__kernel void transpose(VIEW_ARG(result), VIEW_ARG(image), int left)
{
    __local uint tile[TILE * PITCH];
    const View dst = VIEW(result), src = VIEW(image);
    const int first_column = FIRST_COLUMN, first_row = (int)get_group_id(1) * TILE;

    for (uint item = get_local_id(0); item < TILE * VECTORS; item += GROUP) {
        const int row = item / VECTORS, vector = item % VECTORS;
        const int x = first_column * CHANNELS + vector * LANES;
        // Rows are padded to whole vectors.
        if (first_row + row < src.height && x < src.width * CHANNELS)
            vstore4(*(__global const uint4 *)(ROW(T, src, first_row + row) + x), vector,
                    tile + row * PITCH);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint item = get_local_id(0); item < TILE * VECTORS; item += GROUP) {
        const uint column = item / VECTORS, first = item % VECTORS * LANES;
        const int x = first_row * CHANNELS + first, y = first_column + (int)column - left;
        if (y < 0 || y >= dst.height || x >= dst.width * CHANNELS)
            continue;
        __local const T *samples = (__local const T *)tile + column * CHANNELS;
        T lanes[LANES];
        UNROLL for (uint lane = 0; lane < LANES; lane++)
            lanes[lane] = samples[(first + lane) / CHANNELS * (PITCH * 4 / BYTES(T)) +
                                  (first + lane) % CHANNELS];
        STORE(T, ROW(T, dst, y), x, dst.width * CHANNELS, FROM_LANES(T, lanes));
    }
}

#endif
