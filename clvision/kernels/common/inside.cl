// The image inside a rectangle, and 0 outside it.

INLINE VEC(T) STAGE(VEC(T) inside, VEC(s32) x, int y, int left, int top, int right, int bottom)
{
    const int end = y >= top && y < bottom ? right : left;
    return CONVERT(MASK(T), (x >= left) & (x < end)) ? inside : SPLAT(T, 0);
}
