// One value inside a rectangle and another outside it: with HAS_OTHER, the second image and the
// first; without, the image and 0.

#if HAS_OTHER
INLINE VEC(T) STAGE(VEC(T) outside, VEC(T) inside, VEC(s32) x, int y, int left, int top, int right,
                    int bottom)
{
#else
INLINE VEC(T) STAGE(VEC(T) inside, VEC(s32) x, int y, int left, int top, int right, int bottom)
{
    const VEC(T) outside = SPLAT(T, 0);
#endif
    const int end = y >= top && y < bottom ? right : left;
    return CONVERT(MASK(T), (x >= left) & (x < end)) ? inside : outside;
}
