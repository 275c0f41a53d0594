// Weighted sums for resizing: down the columns first, then along the rows, in floats and in the
// order of the taps. Vectors have 8 lanes.

// For each row of the result, the first that it reads, and `row_taps` weights. The views are bands
// of rows that begin at `top` and `source_top`.
#define DOWN_PARAMETERS                                                                           \
    __global const int *first_rows, __global const float *row_weights, int row_taps, int top,     \
        int source_top
// For each sample of a row, the first that it reads; then all their weights for each tap in turn.
#define ACROSS_PARAMETERS                                                                         \
    __global const int *first_samples, __global const float *weights, int taps, float bias

INLINE int whole_vectors(int samples) { return (samples + LANES - 1) & -LANES; }

// Rounded weights do not add up to exactly 1. Where the result is not rounded to nearest, that
// would show, so with KEEP_FLAT the sum of equal values is that value.
typedef struct {
    VEC(f32) total, first;
    VEC(s32) flat;
} Sum;

INLINE VEC(f32) weighted(VEC(f32) value, float weight)
{
    return IS_FLOAT(T) && weight == 0.0f ? SPLAT(f32, 0) : value * weight;
}

INLINE Sum start_sum(VEC(f32) value, float weight)
{
    const Sum sum = {weighted(value, weight), value, SPLAT(s32, -1)};
    return sum;
}

INLINE void add_to(Sum *sum, VEC(f32) value, float weight)
{
    sum->total += weighted(value, weight);
    if (KEEP_FLAT)
        sum->flat &= value == sum->first;
}

INLINE VEC(f32) total_of(Sum sum)
{
#if KEEP_FLAT
    return sum.flat ? sum.first : sum.total;
#else
    return sum.total;
#endif
}
