// The nearest label in a volume. A pass along each axis notes the steps to the best voxel of its
// line, and these lead from any voxel to its nearest label.
//
// Build options: T and COST, which are f32; LABEL.

#include "regions/volume_search.h"

INLINE bool is_label(View labels, int x, int y, int z)
{
    LABEL any = 0;
    for (int channel = 0; channel < labels.channels; channel++)
        any |= SAMPLE(LABEL, frame_of(labels, z), x, y, channel);
    return any;
}

__kernel void start_costs(VIEW_ARG(costs), VIEW_ARG(labels))
{
    const View costs = VIEW(costs), labels = VIEW(labels);
    FOR_EACH_SLICE_ROW(y, z, costs) FOR_EACH_PIXEL(x, costs.width)
        SLICE_ROW(f32, costs, y, z)[x] = is_label(labels, x, y, z) ? 0 : FAR;
}

// To go along z, the views have their rows as frames.
__kernel void search_axis(VIEW_ARG(result), VIEW_ARG(steps), VIEW_ARG(costs), float weight,
                          int reach, int along_x)
{
    const View dst = VIEW(result), steps = VIEW(steps), src = VIEW(costs);
    FOR_EACH_ROW(row, src.height * src.frames) FOR_EACH_VECTOR(x, src.width) {
        const int z = row / src.height, y = row - z * src.height;
        VEC(s32) where;
        const VEC(f32) best = search(frame_of(src, z), x, y, weight, reach, along_x, &where);
        STORE(f32, SLICE_ROW(f32, dst, y, z), x, src.width, best);
        STORE(s32, SLICE_ROW(s32, steps, y, z), x, src.width, where);
    }
}

// The result's first slice is slice `front` of the rest.
__kernel void copy_nearest(VIEW_ARG(result), VIEW_ARG(labels), VIEW_ARG(costs), VIEW_ARG(across),
                           VIEW_ARG(down), VIEW_ARG(deep), int front, float limit)
{
    const View dst = VIEW(result), labels = VIEW(labels), costs = VIEW(costs);
    const View across = VIEW(across), down = VIEW(down), deep = VIEW(deep);
    FOR_EACH_SLICE_ROW(top, slice, dst) FOR_EACH_PIXEL(left, dst.width) {
        int x = left, y = top, z = front + slice;
        if (SLICE_ROW(f32, costs, y, z)[x] <= limit) {
            x += SLICE_ROW(s32, across, y, z)[x];
            y += SLICE_ROW(s32, down, y, z)[x];
            z += SLICE_ROW(s32, deep, y, z)[x];
        }
        for (int channel = 0; channel < dst.channels; channel++)
            SAMPLE(LABEL, frame_of(dst, slice), left, top, channel) =
                SAMPLE(LABEL, frame_of(labels, z), x, y, channel);
    }
}
