// The nearest site to every pixel, exactly. Columns are packed into words of BAND rows, from which
// the nearest site in a pixel's own column comes by bit arithmetic. Rows of these arrays are padded
// by columns without sites, so no vector hangs over an end.

#include "regions/bits.h"

// As many bits as a float holds, because its exponent is the quickest way to a vector's highest
// bit.
#define BAND 24
#define NO_SITE (1 << 30)

INLINE int padded_width(int width) { return (words_in(width) + 1) * WORD; }

#define BAND_ROW(array, band, width) ((array) + (size_t)(band) * padded_width(width))
#define AT(type, pointer) LOAD(type, pointer, 0, LANES)
#define PUT(type, pointer, vector) STORE(type, pointer, 0, LANES, vector)

INLINE VEC(s32) highest_bits(VEC(s32) bits)
{
    return (REINTERPRET(s32, CONVERT(f32, bits)) >> 23) - 127;
}

INLINE VEC(s32) lowest_bits(VEC(s32) bits) { return highest_bits(bits & -bits); }
