// Float sums are kept in eight lanes on every device, so that they are added in one order.

INLINE float sum_of_lanes(VEC(f32) sums)
{
    return ((sums.s0 + sums.s4) + (sums.s2 + sums.s6)) + ((sums.s1 + sums.s5) + (sums.s3 + sums.s7));
}
