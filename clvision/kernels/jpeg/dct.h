// What JPEG's two directions share. The constants are those of libjpeg's accurate integer transform
// ("islow"), multiplied out, in units of 2^-13. With its two roundings, they give its very bits.

// The place in the block, row by row, of each coefficient in the order of the file.
__constant uchar ZIGZAG[64] = {
    0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
    41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
    30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63,
};

// Both matrices are symmetric, and so serve either direction.
INLINE int4 odd_part(int a, int b, int c, int d)
{
    return (int4)(11363 * a + 9633 * b + 6437 * c + 2260 * d,
                  9633 * a - 2259 * b - 11362 * c - 6436 * d,
                  6437 * a - 11362 * b + 2261 * c + 9633 * d,
                  2260 * a - 6436 * b + 9633 * c - 11363 * d);
}

INLINE int2 rotated(int a, int b) { return (int2)(10703 * a + 4433 * b, 4433 * a - 10704 * b); }

INLINE int descaled(int value, int bits) { return (value + (1 << (bits - 1))) >> bits; }
