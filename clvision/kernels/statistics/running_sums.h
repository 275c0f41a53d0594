// Each lane of a VEC(SUM) plus all before it. LANES is 8 on a CPU and 4 on a GPU.

#if ON_CPU
#define LAST_LANE(vector) ((vector).s7)
INLINE VEC(SUM) running_sums(VEC(SUM) v)
{
    // Within each half first: moves between the halves are slower.
    const VEC(SUM) zero = 0;
    v += SHUFFLE(v, zero, 8, 0, 1, 2, 8, 4, 5, 6);
    v += SHUFFLE(v, zero, 8, 8, 0, 1, 8, 8, 4, 5);
    return v + SHUFFLE(v, zero, 8, 8, 8, 8, 3, 3, 3, 3);
}
#else
#define LAST_LANE(vector) ((vector).s3)
INLINE VEC(SUM) running_sums(VEC(SUM) v)
{
    v.s1 += v.s0, v.s2 += v.s1, v.s3 += v.s2;
    return v;
}
#endif
