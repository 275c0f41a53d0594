// The order in which a median ranks samples: as numbers, with -0 below +0 and every NaN above all.

// ORDERED is an integer type as wide as T. The macros take its scalars or vectors of T's bits.
#if IS_FLOAT(T)
#define ORDERED s32
#define FROM_ORDERED(bits) ((bits) ^ (((bits) >> 31) & INT_MAX))
#define TO_ORDERED(bits, highest) (((bits) & INT_MAX) > 0x7F800000 ? (highest) : FROM_ORDERED(bits))
#else
#define ORDERED T
#define FROM_ORDERED(bits) (bits)
#define TO_ORDERED(bits, highest) (bits)
#endif

// A key is the same order from 0, in BITS bits.
#define BITS (8 * BYTES(T))

INLINE uint to_key(T value)
{
    const ORDERED bits = JOIN(as_, OPENCL_NAME(ORDERED))(value);
    return (uint)TO_ORDERED(bits, INT_MAX) - (uint)LOWEST(ORDERED);
}

INLINE T from_key(uint key)
{
    const ORDERED bits = key + (uint)LOWEST(ORDERED);
    return JOIN(as_, OPENCL_NAME(T))((ORDERED)FROM_ORDERED(bits));
}
