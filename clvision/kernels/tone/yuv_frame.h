// What reading and writing raw YUV frames share. ACROSS × ROWS pixels have one chroma sample, so a
// work-item's rows are one chroma row. WEIGHTS is a 3×3 matrix in ten-thousandths, whose sums are
// exact. A frame's rows lie at any address and its samples at any step, so they move one by one.

#include "lib/planes.h"
#define S u8
#include "lib/planes.inc"

#define UNIT 10000
#define NEUTRAL 128

#define FRAME_PARAMETERS int y_start, int u_start, int v_start, int luma_pitch, int chroma_pitch

INLINE VEC(s32) weighted(int row, VEC(s32) a, VEC(s32) b, VEC(s32) c)
{
    const int weights[9] = {WEIGHTS};
    return a * weights[3 * row] + b * weights[3 * row + 1] + c * weights[3 * row + 2];
}

// offset + sum / divisor, to the nearest byte.
INLINE VEC(u8) nearest_byte(VEC(s32) sum, int divisor, int offset)
{
    sum = CLAMP(s32, sum + offset * divisor + divisor / 2, SPLAT(s32, 0), SPLAT(s32, 255 * divisor));
    return CONVERT(u8, CONVERT(u32, sum) / (uint)divisor);
}
