// Counts the samples that are not within low..high, NaN included. Each ROWS rows have a counter,
// which so cannot overflow. The range must hold 0, which is what lanes past a row's end read as.
//
// Build options: T.

// A lane of the tally is emptied before it can overflow.
#define MAX_VECTORS 127

INLINE uint tallied(VEC(MASK(T)) tally)
{
    int lanes[LANES], total = 0;
    TO_LANES(s32, lanes, CONVERT(s32, tally));
    UNROLL for (int lane = 0; lane < LANES; lane++)
        total += lanes[lane];
    return total;
}

__kernel void count_outside(__global uint *counts, VIEW_ARG(image), T low, T high)
{
    const View src = VIEW(image);
    const int samples = src.width * src.channels;
    VEC(MASK(T)) tally = SPLAT(MASK(T), 0);
    uint count = 0, vectors = 0;
    FOR_EACH_ROW(y, src.height) FOR_EACH_VECTOR(x, samples) {
        const VEC(T) value = LOAD(T, ROW(T, src, y), x, samples);
        tally -= ~((value >= low) & (value <= high));
        if (++vectors == MAX_VECTORS) {
            count += tallied(tally);
            tally = SPLAT(MASK(T), 0), vectors = 0;
        }
    }
    count += tallied(tally);
    if (count)
        atomic_add(counts + get_global_id(1), count);
}
