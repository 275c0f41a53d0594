// The least of cost + weight × d² over the voxels d steps away along x, or along y. It goes outwards
// until nothing further off can be better, so it takes as long as the distances are.

#include "lib/any.h"
#include "lib/shifted.h"
#include "lib/slices.h"
#include "regions/volume_cost.h"

INLINE VEC(COST) costs_beside(View slice, int x, int y, int steps, bool along_x)
{
    const COST far = FAR;
    const Border outside = (Border)(BORDER_CONSTANT, 0, 0, 0, as_int(far), 0, 0, 0);
    if (along_x)
        return load_shifted(ROW(COST, slice, y), x + steps, slice.width, 1, outside);
    if ((uint)(y + steps) >= slice.height)
        return SPLAT(COST, FAR);
    return LOAD(COST, ROW(COST, slice, y + steps), x, slice.width);
}

// Within `reach` steps. `*where` gets the steps to the best; of equals, the nearest and then the
// earlier.
INLINE VEC(COST) search(View slice, int x, int y, COST weight, int reach, bool along_x,
                        VEC(s32) *where)
{
    VEC(COST) best = LOAD(COST, ROW(COST, slice, y), x, slice.width);
    *where = SPLAT(s32, 0);
    for (int d = 1; d <= reach; d++) {
        const COST extra = (COST)d * (COST)d * weight;
        if (!ANY(best > extra))
            break;
        UNROLL for (int side = -1; side <= 1; side += 2) {
            const VEC(COST) other = costs_beside(slice, x, y, side * d, along_x) + extra;
            *where = other < best ? SPLAT(s32, side * d) : *where;
            best = other < best ? other : best;
        }
    }
    return best;
}
