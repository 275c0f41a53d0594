// Line segments. Pixels vote for lines; each line with a peak of votes is walked for runs of pixels;
// each pixel then goes to the best run that passes over it, and runs are cut to what they won.
// Every stage is parallel, and none depends on the order in which work-items come.
//
// Geometry is in 32.32 fixed point, from the host. A line is (steep, start, slope, least, begin,
// end): step t is column t, or row t if it is steep, and the other coordinate is start + t × slope;
// it is over the image between the last two. A run is (line, first step, last step, steps that hit).

// `normals` has (cos, sin, offset) for each angle. A CPU takes an angle a work-item, so it needs no
// atomics. The outermost votes stay 0.
__kernel void vote(__global uint *votes, int bins, __global const long *normals, int angles,
                   __global const int *pixels, int count)
{
    const int angle = get_global_id(0);
    if (angle >= angles)
        return;
    const long across = normals[3 * angle], down = normals[3 * angle + 1];
    const long offset = normals[3 * angle + 2];
    __global uint *row = votes + (angle + 1L) * bins;
    const int share = (count - 1) / (int)get_global_size(1) + 1;
    const long first = (long)get_global_id(1) * share, end = min(first + share, (long)count);
    for (long n = first; n < end; n++) {
        __global uint *bin = row + (pixels[n] * across + pixels[count + n] * down + offset >> 32);
#if ON_CPU
        ++*bin;
#else
        atomic_inc(bin);
#endif
    }
}

typedef struct {
    View marks;
    bool steep;
    int breadth, least, begin, end;
    long start, slope;
} Line;

#define EDGES __global const long *lines, VIEW_ARG(marks), int width

INLINE Line open_line(__global const long *lines, long n, View marks, int width)
{
    __global const long *row = lines + 6 * n;
    const Line line = {marks, row[0] != 0, row[0] ? width : marks.height, row[3], row[4], row[5],
                       row[1], row[2]};
    return line;
}

// The pixel `aside` from the line at a step, and whether it is set.
INLINE bool is_set(Line line, int step, int aside, int *x, int *y)
{
    const int other = (int)(line.start + step * line.slope >> 32) + aside;
    *x = line.steep ? other : step, *y = line.steep ? step : other;
    return (uint)other < line.breadth && ROW(uint, line.marks, *y)[*x >> 5] >> (*x & 31) & 1;
}

// The set pixel on the line at a step, or else one beside it.
INLINE bool hits(Line line, int step, int *x, int *y)
{
    return is_set(line, step, 0, x, y) || is_set(line, step, -1, x, y) || is_set(line, step, 1, x, y);
}

// As `hits`, with no branch for each pixel where all three are inside the image.
INLINE bool touches(Line line, int step)
{
    const int other = (int)(line.start + step * line.slope >> 32);
    int x, y;
    if (!LIKELY(other > 0 && other < line.breadth - 1))
        return other >= -1 && other <= line.breadth && hits(line, step, &x, &y);
    if (line.steep) {
        __global const uint *row = ROW(uint, line.marks, step);
        return ((ulong)row[(other + 1) >> 5] << 32 | row[(other - 1) >> 5]) >> ((other - 1) & 31) & 7;
    }
#define WORD(aside) ROW(uint, line.marks, other + (aside))[step >> 5]
    return (WORD(-1) | WORD(0) | WORD(1)) >> (step & 31) & 1;
}

// Runs beyond `room` are only counted.
__kernel void find_runs(__global int *runs, __global uint *found, int room, EDGES, int count,
                        int least_hits, int gap)
{
    if (get_global_id(0) >= count)
        return;
    const Line line = open_line(lines, get_global_id(0), VIEW(marks), width);
    // No run that is long enough begins before `from`.
    for (int from = line.begin; from + line.least <= line.end;) {
        // One that begins in the next `least` steps has a hit within a gap of their end.
        const int end = from + line.least - 1;
        int seed = end;
        while (seed >= max(end - gap, from) && !touches(line, seed))
            seed--;
        if (seed < max(end - gap, from)) {
            from = end + 1;
            continue;
        }
        int first = seed, last = seed, hit = 1;
        for (int step = seed - 1; step >= max(first - gap - 1, from); step--)
            if (touches(line, step))
                first = step, hit++;
        for (int step = end + 1; step < min(last + gap + 2, line.end); step++)
            if (touches(line, step))
                last = step, hit++;
        if (last - first + 1 >= line.least && hit >= least_hits) {
            const uint slot = atomic_inc(found);
            if (slot < room)
                vstore4((int4)((int)get_global_id(0), first, last, hit), slot, runs);
        }
        from = last + gap + 2;
    }
}

__kernel void clear_owners(VIEW_ARG(owners), __global const int *pixels, int count)
{
    const long n = get_global_id(0);
    if (n < count)
        ROW(int, VIEW(owners), pixels[count + n])[pixels[n]] = INT_MAX;
}

// `runs` is now in order, the best first.
__kernel void claim(VIEW_ARG(owners), __global const int *runs, EDGES, int count)
{
    const int rank = get_global_id(0);
    if (rank >= count)
        return;
    const int4 run = vload4(rank, runs);
    const Line line = open_line(lines, run.s0, VIEW(marks), width);
    int x, y;
    for (int step = run.s1; step <= run.s2; step++)
        for (int aside = -1; aside <= 1; aside++)
            if (is_set(line, step, aside, &x, &y))
                atomic_min(ROW(int, VIEW(owners), y) + x, rank);
}

// A segment is (x0, y0, x1, y1, hits) of the pixels that its run won.
__kernel void cut_to_won(__global int *segments, VIEW_ARG(owners), __global const int *runs, EDGES,
                         int count)
{
    const int rank = get_global_id(0);
    if (rank >= count)
        return;
    const int4 run = vload4(rank, runs);
    const Line line = open_line(lines, run.s0, VIEW(marks), width);
    int4 ends = 0;
    int x, y, won = 0;
    for (int step = run.s1; step <= run.s2; step++)
        if (hits(line, step, &x, &y) && ROW(int, VIEW(owners), y)[x] == rank)
            ends = won++ ? (int4)(ends.s01, x, y) : (int4)(x, y, x, y);
    vstore4(ends, 0, segments + 5L * rank);
    segments[5L * rank + 4] = won;
}
