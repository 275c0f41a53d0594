// The first pass of a volume's distances: each voxel's cost, `weight` times the square of the
// slices to the nearest site at its x and y, or FAR. Sites are zeros, or with `nonzero` the rest.
//
// Build options: T, COST.

#include "lib/slices.h"
#include "regions/volume_cost.h"

INLINE VEC(s32) is_site(View src, int x, int y, int z, int nonzero)
{
    const VEC(s32) zero = CONVERT(s32, LOAD(T, SLICE_ROW(T, src, y, z), x, src.width) == (T)0);
    return nonzero ? ~zero : zero;
}

// Until a voxel has its cost, its memory holds its gap.
#define GAPS(view, z) LOAD(s32, SLICE_ROW(s32, view, y, z), x, (view).width)
#define SET_GAPS(view, z, gaps) STORE(s32, SLICE_ROW(s32, view, y, z), x, (view).width, gaps)

// A gap of `depth`, the whole volume's, is none. For a strip, `beyond` has two slices: the gaps
// from its first slice to the sites before it, and from its last to those behind.
__kernel void costs_along_z(VIEW_ARG(costs), VIEW_ARG(volume), VIEW_ARG(beyond), int is_strip,
                            int nonzero, int depth, COST weight)
{
    const View costs = VIEW(costs), src = VIEW(volume), beyond = VIEW(beyond);
    const VEC(s32) none = SPLAT(s32, depth);
    const int last = src.frames - 1;
    FOR_EACH_ROW(y, src.height) {
        for (int z = 0; z <= last; z++) {
            FOR_EACH_VECTOR(x, src.width) {
                const VEC(s32) gaps = z ? GAPS(costs, z - 1) + 1 : is_strip ? GAPS(beyond, 0) : none;
                SET_GAPS(costs, z, gaps & ~is_site(src, x, y, z, nonzero));
            }
        }
        for (int z = last; z >= 0; z--) {
            FOR_EACH_VECTOR(x, src.width) {
                VEC(s32) gaps = GAPS(costs, z);
                if (z == last && is_strip)
                    gaps = MIN(s32, gaps, GAPS(beyond, 1));
                if (z)
                    SET_GAPS(costs, z - 1, MIN(s32, GAPS(costs, z - 1), gaps + 1));
                const VEC(COST) steps = CONVERT(COST, MIN(s32, gaps, none));
                STORE(COST, SLICE_ROW(COST, costs, y, z), x, src.width,
                      gaps < none ? steps * steps * weight : SPLAT(COST, FAR));
            }
        }
    }
}

// For a strip: in two slices, the last and the first slice that has a site, or -1.
__kernel void find_ends(VIEW_ARG(ends), VIEW_ARG(volume), int nonzero)
{
    const View ends = VIEW(ends), src = VIEW(volume);
    FOR_EACH_ROW(y, src.height) FOR_EACH_VECTOR(x, src.width) {
        VEC(s32) last = SPLAT(s32, -1), first = last;
        for (int z = 0; z < src.frames; z++) {
            last = is_site(src, x, y, z, nonzero) ? SPLAT(s32, z) : last;
            first = first < 0 ? last : first;
        }
        SET_GAPS(ends, 0, last);
        SET_GAPS(ends, 1, first);
    }
}
