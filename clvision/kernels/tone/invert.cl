// The negative: `mirror` is the sum of a value and its opposite.

INLINE VEC(T) STAGE(VEC(T) value, VEC(T) mirror)
{
    return mirror - value;
}
