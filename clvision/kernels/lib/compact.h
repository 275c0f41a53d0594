// Marks: a bit for each pixel, which ops/common/compact.py turns into a list in raster order.
//
// A kernel that marks is built with LANES of 8, 16 or 32, and calls STORE_MARKS for every vector.
// Marks past the end of a row may hold anything.

// A bit for each lane of a comparison's result, lane 0 lowest.
#define LANE_BITS(mask) lane_bits(CONVERT(s8, mask))

#if LANES == 8
typedef uchar Marks;
#elif LANES == 16
typedef ushort Marks;
#else
typedef uint Marks;
#endif

#define STORE_MARKS(marks, x, y, bits) (ROW(Marks, marks, y)[(x) / LANES] = (Marks)(bits))

INLINE uint lane_bits(VEC(s8) mask)
{
#if ON_CPU && defined(__AVX2__) && LANES == 32
    return __builtin_ia32_pmovmskb256(mask);
#else
    s8 lanes[LANES];
    TO_LANES(s8, lanes, mask);
    uint bits = 0;
    UNROLL for (int lane = 0; lane < LANES; lane++)
        bits |= (uint)lanes[lane] & 1u << lane;
    return bits;
#endif
}
