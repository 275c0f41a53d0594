// The row half of nearest.h. With gap[c] rows to the nearest site in column c, pixel x wants the
// column of least (x - c)² + gap[c]². That column never moves left as x moves right. So it is found
// for every 32nd pixel, the anchors, by bisection, and the pixels between two anchors try only the
// columns between theirs, a vector at a time. Unlike a lower envelope of parabolas, this has no
// stack and few branches, and a row's work can be shared. Ties go left.
//
// The includer defines COST (s32 or s64, for squared distances) and `emit`, and gets
// `nearest_rows`, and the kernels of the column half.

#include "regions/nearest_columns.h"
#include "regions/team.h"

#if ON_CPU
#define DEFINE_FOLD(name, type, BEATS)                                                            \
    INLINE type name(VEC(type) v)                                                                 \
    {                                                                                             \
        const __auto_type a = v.lo BEATS v.hi ? v.lo : v.hi;                                      \
        const __auto_type b = a.lo BEATS a.hi ? a.lo : a.hi;                                      \
        const __auto_type c = b.lo BEATS b.hi ? b.lo : b.hi;                                      \
        const __auto_type d = c.lo BEATS c.hi ? c.lo : c.hi;                                      \
        return d.lo BEATS d.hi ? d.lo : d.hi;                                                     \
    }
DEFINE_FOLD(least_lane, s32, <)
DEFINE_FOLD(least_cost, COST, <)
DEFINE_FOLD(greatest_lane, s32, >)
#else
INLINE s32 greatest_lane(VEC(s32) v) { return max(max(v.s0, v.s1), max(v.s2, v.s3)); }
#endif

// Gaps are cut off at `far`. They have no sign: on an H200, min(a, -a) over a vector went wrong.
INLINE void find_gaps(__global s32 *gaps, __global const s32 *sites, __global const s32 *above,
                      __global const s32 *below, int width, int y, int far)
{
    const int row = y % BAND;
    for (int x = MEMBER * LANES; x < padded_width(width); x += TEAM * LANES) {
        const VEC(s32) bits = AT(s32, sites + x);
        const VEC(s32) upper = bits & (2 << row) - 1, lower = bits >> row;
        const VEC(s32) up = upper != 0 ? row - highest_bits(upper) : y - AT(s32, above + x);
        const VEC(s32) down = lower != 0 ? lowest_bits(lower) : AT(s32, below + x) - y;
        PUT(s32, gaps + x, MIN(s32, MIN(s32, up, down), SPLAT(s32, far)));
    }
}

// The best column for x of every `sharers`-th from first to last; a CPU may try some beyond.
INLINE int best_column(__global const s32 *gaps, int x, int first, int last, int sharers,
                       COST *cost)
{
#if ON_CPU
    if (first == last)
        return first;
    VEC(COST) best = SPLAT(COST, HIGHEST(COST));
    VEC(s32) where = SPLAT(s32, 0);
    for (int column = first; column <= last; column += LANES) {
        const VEC(s32) columns = LANE_NUMBERS + column;
        const VEC(COST) across = CONVERT(COST, columns - x);
        const VEC(COST) gap = CONVERT(COST, AT(s32, gaps + column));
        const VEC(COST) costs = across * across + gap * gap;
        where = CONVERT(s32, costs < best) ? columns : where;
        best = MIN(COST, best, costs);
    }
    return least_lane(CONVERT(s32, best == least_cost(best)) ? where : SPLAT(s32, INT_MAX));
#else
    int where = first;
    *cost = HIGHEST(COST);
    for (int column = first; column <= last; column += sharers) {
        const COST across = column - x, gap = gaps[column], here = across * across + gap * gap;
        if (here < *cost)
            *cost = here, where = column;
    }
    return where;
#endif
}

// anchors[n] is the column for pixel (n - 1) × WORD, with the row's ends before and after them all.
INLINE void find_anchors(__global s32 *anchors, __global const s32 *gaps, int width,
                         SHARED COST *costs, SHARED s32 *columns)
{
    const int count = words_in(width);
    if (MEMBER == 0)
        anchors[0] = 0, anchors[count + 1] = width - 1;
    TEAM_WAIT();
    for (int step = 1 << (31 - clz(count)); step; step /= 2) {
        // The first levels have few anchors and long searches, which several members then share.
        const int in_level = (count / step + 1) / 2;
        const int sharers = TEAM == 1 ? 1 : clamp(TEAM >> (32 - clz(in_level - 1)), 1, 32);
        for (int done = 0; done < in_level; done += TEAM / sharers) {
            const int index = done + MEMBER / sharers, share = MEMBER % sharers;
            const int n = (2 * index + 1) * step, x = (n - 1) * WORD;
            COST cost = 0;
            int column = 0;
            if (index < in_level) {
                const int reach = gaps[x];
                const int first = max(anchors[n - step], x - reach);
                const int last = min(anchors[min(n + step, count + 1)], x + reach);
                column = best_column(gaps, x, first + share, last, sharers, &cost);
            }
            costs[MEMBER] = cost, columns[MEMBER] = column;
            TEAM_WAIT();
            if (index < in_level && share == 0) {
                for (int other = MEMBER + 1; other < MEMBER + sharers; other++)
                    if (costs[other] < cost || (costs[other] == cost && columns[other] < column))
                        cost = costs[other], column = columns[other];
                anchors[n] = column;
            }
            TEAM_WAIT();
        }
    }
}

// The squared distances of the vector at x, and in `*where` their columns.
INLINE VEC(COST) search(__global const s32 *gaps, __global const s32 *anchors, int x, int far,
                        VEC(s32) *where)
{
    const int reach = greatest_lane(AT(s32, gaps + x));
    *where = LANE_NUMBERS + x;
    if (reach == 0)
        return SPLAT(COST, 0);
    const int first = max(anchors[x / WORD + 1], x - reach);
    const int last = min(anchors[x / WORD + 2], x + LANES - 1 + reach);
    // (c - x - lane)² is (c - x)² + slope + lane², and the slope falls by 2 lane a column.
    const VEC(COST) lanes = CONVERT(COST, LANE_NUMBERS);
    VEC(COST) slope = lanes * (COST)(2 * (x - first)), best = SPLAT(COST, (COST)far * far);
    for (int column = first; column <= last; column++, slope -= lanes + lanes) {
        const COST across = column - x, gap = gaps[column];
        if (ON_CPU && gap == far)
            continue;
        const VEC(COST) costs = slope + (across * across + gap * gap);
        *where = CONVERT(s32, costs < best) ? SPLAT(s32, column) : *where;
        best = MIN(COST, best, costs);
    }
    return best + lanes * lanes;
}

// Each team takes `rows` rows, with a row of its own in `all_gaps` and `all_anchors`.
__kernel void nearest_rows(VIEW_ARG(dst), VIEW_ARG(src), __global const s32 *sites,
                           __global const s32 *above, __global const s32 *below,
                           __global s32 *all_gaps, __global s32 *all_anchors, int rows, int far,
                           long limit)
{
    TEAM_SHARED(COST, costs);
    TEAM_SHARED(s32, columns);
    const View dst = VIEW(dst), src = VIEW(src);
    const int width = dst.width, bottom = min((TEAM_NUMBER + 1) * rows, dst.height);
    __global s32 *gaps = BAND_ROW(all_gaps, TEAM_NUMBER, width);
    __global s32 *anchors = all_anchors + (size_t)TEAM_NUMBER * (words_in(width) + 2);
    for (int y = TEAM_NUMBER * rows; y < bottom; y++) {
        const size_t band = (size_t)(y / BAND) * padded_width(width);
        find_gaps(gaps, sites + band, above + band, below + band, width, y, far);
        find_anchors(anchors, gaps, width, costs, columns);
        for (int x = MEMBER * LANES; x < width; x += TEAM * LANES) {
            VEC(s32) where;
            const VEC(COST) squares = search(gaps, anchors, x, far, &where);
            emit(dst, src, x, y, squares, where, gaps, limit);
        }
        TEAM_WAIT();
    }
}
