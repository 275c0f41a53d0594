// Copies rows, with `mirrored` from right to left. The host turns the image upside down by its
// stride. LANES pixels are CHANNELS vectors, whose lanes are reordered in registers.
//
// Build options: T, CHANNELS.

#define STORED T
#define STORED_CHANNELS CHANNELS
#include "lib/pixel_store.h"
#include "lib/planes.h"
#include "lib/shifted.h"

#define MIRROR_INDEX(lane, n)                                                                     \
    ((LANES - 1 - ((n) * LANES + (lane)) / CHANNELS % LANES) * CHANNELS +                         \
     ((n) * LANES + (lane)) % CHANNELS)

INLINE void mirror(VEC(T) *to, const VEC(T) *from)
{
#if ON_CPU
    to[0] = PICK_LANES(from, MIRROR_INDEX, 0), to[1] = PICK_LANES(from, MIRROR_INDEX, 1);
    to[2] = PICK_LANES(from, MIRROR_INDEX, 2), to[3] = PICK_LANES(from, MIRROR_INDEX, 3);
#else
    T lanes[CHANNELS * LANES], picked[LANES];
    UNROLL for (int n = 0; n < CHANNELS; n++)
        TO_LANES(T, lanes + n * LANES, from[n]);
    UNROLL for (int n = 0; n < CHANNELS; n++) {
        UNROLL for (int lane = 0; lane < LANES; lane++)
            picked[lane] = lanes[MIRROR_INDEX(lane, n)];
        to[n] = FROM_LANES(T, picked);
    }
#endif
}

__kernel void flip(VIEW_ARG(result), VIEW_ARG(image), int mirrored)
{
    __local Staged staging[STAGING_LENGTH];
    const View dst = VIEW(result), src = VIEW(image);
    const int samples = dst.width * CHANNELS;
    FOR_EACH_ROW(y, dst.height) {
        __global const T *row = ROW(T, src, y);
        FOR_EACH_VECTOR(x, dst.width) {
            const int first = (mirrored ? dst.width - LANES - x : x) * CHANNELS;
            VEC(T) loaded[4], reordered[4];
            UNROLL for (int n = 0; n < 4; n++)
                loaded[n] = n < CHANNELS ? load_shifted(row, first + n * LANES, samples, 1,
                                                        (Border)BORDER_REPLICATE)
                                         : SPLAT(T, 0);
            mirror(reordered, loaded);
            UNROLL for (int n = 0; n < CHANNELS; n++)
                reordered[n] = mirrored ? reordered[n] : loaded[n];
            put_pixels(staging, dst, dst.width, x, y, reordered);
        }
    }
    flush_pixels(staging, dst);
}
