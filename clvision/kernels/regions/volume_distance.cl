// A further pass of a volume's distances, along y or ALONG_X. A short search settles most voxels.
// A line that holds any other is marked, and done again by the lower envelope of its parabolas
// (Maurer's method), which takes the same time at any distance.
//
// Build options: T and COST, which are the same; OUT, ALONG_X, ROOT (to give the costs' roots).

#include "regions/bits.h"
#include "regions/forest.h"
#include "regions/volume_search.h"

// Costs are multiplied by lengths.
#if IS_FLOAT(COST)
typedef f32 Product;
#else
typedef s64 Product;
#endif

#if IS_FLOAT(OUT)
#define RESULT(cost) (ROOT ? sqrt((f32)(cost)) : (f32)(cost))
#define RESULTS(costs) (ROOT ? sqrt(CONVERT(f32, costs)) : CONVERT(f32, costs))
#else
#define RESULT(cost) (cost)
#define RESULTS(costs) CONVERT(OUT, costs)
#endif
// Without a site: FAR for the next pass, or the result's highest value.
#define NO_RESULT (ALONG_X ? HIGHEST(OUT) : (OUT)FAR)

// A slice's lines are its rows or its columns, and each has a bit.
INLINE int line_count(View volume) { return ALONG_X ? volume.height : volume.width; }

INLINE __global u32 *mark_word(__global u32 *marks, View volume, int line, int z)
{
    return marks + (size_t)z * words_in(line_count(volume)) + line / WORD;
}

__kernel void search_nearby(VIEW_ARG(result), VIEW_ARG(costs), __global u32 *marks, COST weight,
                            int reach)
{
    const View dst = VIEW(result), src = VIEW(costs);
    const COST settled = (COST)reach * (COST)reach * weight;
    FOR_EACH_ROW(row, src.height * src.frames) {
        const int z = row / src.height, y = row - z * src.height;
        FOR_EACH_VECTOR(x, src.width) {
            const int line = ALONG_X ? y : x;
            __global u32 *word = mark_word(marks, src, line, z);
            const u32 lines = (ALONG_X ? 1 : low_bits(min(LANES, src.width - x))) << line % WORD;
            if (ON_CPU && (PEEK(word) & lines) == lines)
                continue;
            VEC(s32) where;
            const VEC(COST) best = search(frame_of(src, z), x, y, weight, reach, ALONG_X, &where);
            STORE(OUT, SLICE_ROW(OUT, dst, y, z), x, src.width, RESULTS(best));
            const u32 open = LANE_BITS(best > settled);
            const u32 bits = (ALONG_X ? open != 0 : open) << line % WORD;
            if (bits && bits & ~PEEK(word))
                atomic_or(word, bits);
        }
    }
}

#define ON_LINE(type, view, n) SAMPLE(type, view, ALONG_X ? (n) : line, ALONG_X ? line : (n), 0)

typedef struct {
    int place;
    COST cost;
} Parabola;

// Whether `middle` is nowhere lower than both of the others.
INLINE bool is_hidden(Parabola before, Parabola middle, Parabola after, COST weight)
{
    const Product a = middle.place - before.place, b = after.place - middle.place;
    const Product rise = middle.cost - before.cost, fall = middle.cost - after.cost;
    return b * rise + a * fall >= a * b * (a + b) * weight;
}

INLINE COST height_at(Parabola parabola, int place, COST weight)
{
    const COST steps = place - parabola.place;
    return parabola.cost + steps * steps * weight;
}

INLINE Parabola on_stack(View stack, View costs, int line, int index)
{
    const int place = ON_LINE(s32, stack, index);
    const Parabola parabola = {place, ON_LINE(COST, costs, place)};
    return parabola;
}

INLINE void follow_envelope(View dst, View costs, View stack, int line, COST weight)
{
    const int length = ALONG_X ? costs.width : costs.height;
    int count = 0;
    Parabola under = {0, 0}, top = {0, 0};
    for (int place = 0; place < length; place++) {
        const Parabola next = {place, ON_LINE(COST, costs, place)};
        if (next.cost >= FAR)
            continue;
        while (count >= 2 && is_hidden(under, top, next, weight)) {
            top = under;
            if (--count >= 2)
                under = on_stack(stack, costs, line, count - 2);
        }
        ON_LINE(s32, stack, count) = place;
        under = top, top = next, count++;
    }
    if (!count) {
        for (int place = 0; place < length; place++)
            ON_LINE(OUT, dst, place) = NO_RESULT;
        return;
    }
    int index = min(1, count - 1);
    Parabola lowest = on_stack(stack, costs, line, 0), next = on_stack(stack, costs, line, index);
    for (int place = 0; place < length; place++) {
        while (lowest.place < next.place &&
               height_at(next, place, weight) <= height_at(lowest, place, weight)) {
            index = min(index + 1, count - 1);
            lowest = next, next = on_stack(stack, costs, line, index);
        }
        ON_LINE(OUT, dst, place) = RESULT(height_at(lowest, place, weight));
    }
}

__kernel void redo_marked(VIEW_ARG(result), VIEW_ARG(costs), VIEW_ARG(stacks), __global u32 *marks,
                          COST weight)
{
    const View dst = VIEW(result), src = VIEW(costs), stacks = VIEW(stacks);
    const int z = get_global_id(1);
    if (z >= src.frames)
        return;
    FOR_EACH_PIXEL(line, line_count(src))
        if (*mark_word(marks, src, line, z) >> line % WORD & 1)
            follow_envelope(frame_of(dst, z), frame_of(src, z), frame_of(stacks, z), line, weight);
}
