// Takes masked samples out of the contest, by giving them a value that beats none.

INLINE VEC(T) STAGE(VEC(T) value, VEC(T2) mask, VEC(T) loser)
{
    return CONVERT(MASK(T), mask != (T2)0) ? loser : value;
}
