// `inside` where low ≤ value ≤ high, and `outside` elsewhere, which includes NaN. Every fixed
// threshold comes to such a range.

INLINE VEC(u8) STAGE(VEC(T) value, VEC(T) low, VEC(T) high, VEC(u8) inside, VEC(u8) outside)
{
    return CONVERT(s8, (value >= low) & (value <= high)) ? inside : outside;
}
