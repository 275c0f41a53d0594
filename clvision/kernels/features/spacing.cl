// Takes points by rank, and drops each that is too near one that was kept.
//
// `points` is (x, y, rank) in raster order, so the neighbours of one are found by searching. A CPU
// simply goes through the ranks. A GPU gets the same set in rounds: a point with no better rival
// left is kept, and then drops its neighbours. The first `settled` ranks are kept whatever is near.

#define X(n) points[3L * (n)]
#define Y(n) points[3L * (n) + 1]
#define RANK(n) points[3L * (n) + 2]
#define POINTS __global const int *points, int count, int reach, long squared_distance

// The first point from `low` on that is not before (x, y). It is usually close, so steps grow.
INLINE int seek(__global const int *points, int count, int low, int x, int y)
{
#define BEFORE(n) (Y(n) < y || (Y(n) == y && X(n) < x))
    int high = low;
    for (int step = 4; high < count && BEFORE(high); step *= 2)
        low = high + 1, high += min(step, count - high);
    while (low < high) {
        const int middle = low + (high - low) / 2;
        if (BEFORE(middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The first point from `n` on that is too near `centre`, or `count`.
INLINE int next_near(POINTS, int centre, int n)
{
    const int x = X(centre), y = Y(centre);
    while (n < count && Y(n) <= y + reach) {
        const long dx = X(n) - x, dy = Y(n) - y;
        if (dy < -reach || dx < -reach || dx > reach)
            n = seek(points, count, n, x - reach, max(Y(n) + (dx > reach), y - reach));
        else if (n == centre || dx * dx + dy * dy >= squared_distance)
            n++;
        else
            return n;
    }
    return count;
}

#define NEXT_NEAR(centre, n) next_near(points, count, reach, squared_distance, centre, n)
#define FOR_EACH_NEAR(n, centre)                                                                  \
    for (int n = NEXT_NEAR(centre, 0); n < count; n = NEXT_NEAR(centre, n + 1))

#if ON_CPU

__kernel void drop_in_turn(__global int *dropped, POINTS, int settled, __global const int *by_rank)
{
    for (int rank = 0; rank < count; rank++) {
        const int point = by_rank[rank];
        if (!dropped[point])
            FOR_EACH_NEAR(n, point)
                dropped[n] |= RANK(n) > rank && RANK(n) >= settled;
    }
}

#else

// One array, cleared and read at one go, holds `dropped`, the last round that left a point
// undecided, and the round, from 1, in which each point was kept.
#define OPEN_STATE __global int *last_open = dropped + count, *kept = last_open + 1

__kernel void keep_unrivalled(__global int *dropped, POINTS, int settled, int round)
{
    OPEN_STATE;
    const int point = get_global_id(0);
    if (point >= count || kept[point] || dropped[point])
        return;
    if (RANK(point) >= settled)
        FOR_EACH_NEAR(n, point)
            if (RANK(n) < RANK(point) && !dropped[n]) {
                *last_open = round;
                return;
            }
    kept[point] = round;
}

__kernel void drop_around_kept(__global int *dropped, POINTS, int round)
{
    OPEN_STATE;
    const int point = get_global_id(0);
    if (point < count && kept[point] == round)
        FOR_EACH_NEAR(n, point)
            if (!kept[n])
                dropped[n] = 1;
}

#endif
