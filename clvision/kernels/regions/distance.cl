// Distances to the nearest site: f32, or squared as u32. Beyond `limit` there is no site.
//
// Build options: T, CHANNELS, OUT, COST, TEAM.

INLINE void emit(View dst, View src, int x, int y, VEC(COST) squares, VEC(s32) columns,
                 __global const s32 *gaps, COST limit)
{
#if IS_FLOAT(OUT)
    const VEC(f32) distances = EACH_F32(sqrt, CONVERT(f32, squares));
#else
    const VEC(u32) distances = SATURATE(u32, COST, squares);
#endif
    const VEC(OUT) result = CONVERT(s32, squares > limit) ? SPLAT(OUT, HIGHEST(OUT)) : distances;
    STORE(OUT, ROW(OUT, dst, y), x, dst.width, result);
}

#include "regions/nearest_rows.h"
