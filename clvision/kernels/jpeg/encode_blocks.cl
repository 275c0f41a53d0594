// From pixels to the bits of a baseline JPEG's scan, as libjpeg-turbo makes them.
//
// A work-item codes a block, and a group a run of units (MCUs), whose bits it leaves in a slot of
// its own. Its first unit is the last of the group before, and serves only to predict DC values.
// A slot's words hold their bits from the top, and are filled up with ones.
//
// Build options: GROUP, SLOT_WORDS.

#include "jpeg/dct.h"

// For luma, and then for chroma; io/formats/jpeg_gpu/encode.py packs them.
typedef struct {
    uint halves[64], reciprocals[64]; // of the divisors, the latter in units of 2^-31
    uint dc_codes[256], ac_codes[256]; // code << 8 | length
} Tables;

#define TABLES __global const Tables *
// One word more than a block, so that neighbouring work-items read different banks.
#define BLOCK_PITCH 68
// The DC value of a luma block that lies wholly outside the image. It repeats the one before it.
#define OUTSIDE_BLOCK INT_MIN

typedef struct {
    int wide, tall; // a unit's luma blocks
    int blocks, across;
} Units;

// Converts the pixels that one sample of chroma covers. Outside the image, columns repeat the last
// pixel, and rows the last row of their own plane.
INLINE void convert_cell(__local uchar *unit, Units units, View src, int number, int cell)
{
    const int column = cell % 8, row = cell / 8, last_row = (src.height - 1) / units.tall;
    const int left = (number % units.across * 8 + column) * units.wide;
    const int wanted_row = number / units.across * 8 + row;
    int blue = 0, red = 0;
    for (int dx = 0; dx < units.wide; dx++) {
        const int x = min(left + dx, src.width - 1), unit_x = column * units.wide + dx;
        int luma = 0;
        for (int dy = units.tall - 1; dy >= 0; dy--) {
            const int y = min(min(wanted_row, last_row) * units.tall + dy, src.height - 1);
            __global const uchar *pixel = ROW(uchar, src, y) + x * src.channels;
            int own = pixel[0];
            if (src.channels == 3) {
                const int r = own, g = pixel[1], b = pixel[2];
                own = descaled(19595 * r + 38470 * g + 7471 * b, 16);
                blue += (-11059 * r - 21709 * g + 32768 * b + (128 << 16) + 32767) >> 16;
                red += (32768 * r - 27439 * g - 5329 * b + (128 << 16) + 32767) >> 16;
            }
            if (dy == units.tall - 1 || wanted_row <= last_row)
                luma = own;
            const int unit_y = row * units.tall + dy, block = unit_y / 8 * units.wide + unit_x / 8;
            unit[block * BLOCK_PITCH + unit_y % 8 * 8 + unit_x % 8] = luma;
        }
    }
    if (src.channels == 3) {
        // Neighbours round in opposite directions.
        const int shift = units.wide + units.tall - 2, bias = shift ? shift - 1 + column % 2 : 0;
        unit[(units.blocks - 2) * BLOCK_PITCH + cell] = (blue + bias) >> shift;
        unit[(units.blocks - 1) * BLOCK_PITCH + cell] = (red + bias) >> shift;
    }
}

INLINE void accurate_transform(int *values, int stride, int shift)
{
    int sums[4], differences[4];
    UNROLL for (int n = 0; n < 4; n++) {
        sums[n] = values[n * stride] + values[(7 - n) * stride];
        differences[n] = values[n * stride] - values[(7 - n) * stride];
    }
    const int outer = sums[0] + sums[3], inner = sums[1] + sums[2];
    const int2 turned = rotated(sums[0] - sums[3], sums[1] - sums[2]);
    const int4 odd = odd_part(differences[0], differences[1], differences[2], differences[3]);
    const int out[8] = {(outer + inner) * 8192, odd.x, turned.x, odd.y,
                        (outer - inner) * 8192, odd.z, turned.y, odd.w};
    UNROLL for (int n = 0; n < 8; n++)
        values[n * stride] = descaled(out[n], shift);
}

// The transform of Arai, Agui and Nakajima, whose scaling is left to the divisors. Its factors are in
// units of 2^-8. Gives the largest magnitude that it multiplied.
INLINE uint fast_transform(int *values, int stride)
{
    int sums[4], differences[4];
    UNROLL for (int n = 0; n < 4; n++) {
        sums[n] = values[n * stride] + values[(7 - n) * stride];
        differences[n] = values[n * stride] - values[(7 - n) * stride];
    }
    const int outer = sums[0] + sums[3], inner = sums[1] + sums[2], bend = sums[0] - sums[3];
    const int bends = bend + sums[1] - sums[2], even = bends * 181 >> 8;
    const int first = differences[0] + differences[1], middle = differences[1] + differences[2];
    const int last = differences[2] + differences[3], shared = (last - first) * 98 >> 8;
    const int low = (first * 334 >> 8) + shared, high = (last * 139 >> 8) + shared;
    const int above = differences[0] + (middle * 181 >> 8), below = differences[0] - (middle * 181 >> 8);
    const int out[8] = {outer + inner, above + low,  bend + even, below - high,
                        outer - inner, below + high, bend - even, above - low};
    UNROLL for (int n = 0; n < 8; n++)
        values[n * stride] = out[n];
    return max(max(abs(bends), abs(last - first)), max(max(abs(first), abs(last)), abs(middle)));
}

// False if libjpeg-turbo's variants for each processor would disagree: some multiply in 14 bits.
INLINE bool transform(int *block, bool is_fast)
{
    uint largest = 0;
    if (is_fast) {
        UNROLL for (int y = 0; y < 8; y++)
            fast_transform(block + 8 * y, 1);
        UNROLL for (int x = 0; x < 8; x++)
            largest = max(largest, fast_transform(block + x, 8));
    } else {
        UNROLL for (int y = 0; y < 8; y++)
            accurate_transform(block + 8 * y, 1, 11);
        UNROLL for (int x = 0; x < 8; x++)
            accurate_transform(block + x, 8, 15);
    }
    return largest < 1 << 13;
}

// Gives a bit, from the top, for each coefficient that is not 0.
INLINE ulong quantize(short *coefficients, const int *block, TABLES tables)
{
    ulong present = 0;
    UNROLL for (int n = 0; n < 64; n++) {
        const int value = block[ZIGZAG[n]];
        const int magnitude = mul_hi(2 * (abs(value) + tables->halves[n]), tables->reciprocals[n]);
        coefficients[n] = value < 0 ? -magnitude : magnitude;
        present |= magnitude ? 1ul << (63 - n) : 0;
    }
    return present;
}

INLINE int put_code(__local uint *words, bool writes, int at, uint code, int value, int size)
{
    const int length = (code & 255) + size;
    if (writes) {
        const uint bits = code >> 8 << size | ((value - (value < 0)) & ((1 << size) - 1));
        const ulong placed = (ulong)bits << (64 - length - at % 32);
        atomic_or(words + at / 32, (uint)(placed >> 32));
        if ((uint)placed)
            atomic_or(words + at / 32 + 1, (uint)placed);
    }
    return at + length;
}

// Gives the place after the block's last bit.
INLINE int put_block(__local uint *words, bool writes, int at, int dc_difference,
                     const short *coefficients, ulong present, TABLES tables)
{
    const int dc_size = 32 - clz(abs(dc_difference));
    at = put_code(words, writes, at, tables->dc_codes[dc_size], dc_difference, dc_size);
    int index = 0;
    for (present <<= 1; present; present <<= 1) {
        int zeros = clz(present);
        present <<= zeros, index += zeros + 1;
        for (; zeros > 15; zeros -= 16)
            at = put_code(words, writes, at, tables->ac_codes[0xF0], 0, 0);
        const int value = coefficients[index], size = 32 - clz(abs(value));
        at = put_code(words, writes, at, tables->ac_codes[zeros << 4 | size], value, size);
    }
    return index < 63 ? put_code(words, writes, at, tables->ac_codes[0], 0, 0) : at;
}

// `slot_bits` gets each slot's length. One that is too long is not written, and leaves the image to
// the host.
__kernel void encode_blocks(__global uint *slots, __global int *slot_bits, VIEW_ARG(image),
                            __global const Tables *both_tables, int wide, int tall, int is_fast)
{
    __local uint words[SLOT_WORDS]; // the samples first, and then the bits
    __local int dc_values[GROUP], lengths[GROUP];
    const View src = VIEW(image);
    const int item = get_local_id(0), luma_blocks = wide * tall;
    const Units units = {wide, tall, luma_blocks + src.channels - 1, (src.width - 1) / (8 * wide) + 1};
    const int all_units = units.across * ((src.height - 1) / (8 * tall) + 1);
    const int group_units = GROUP / units.blocks, first = get_group_id(0) * (group_units - 1) - 1;

    for (int n = item; n < group_units * 64; n += GROUP)
        convert_cell((__local uchar *)words + n / 64 * units.blocks * BLOCK_PITCH, units, src,
                     clamp(first + n / 64, 0, all_units - 1), n % 64);
    barrier(CLK_LOCAL_MEM_FENCE);

    const int unit = first + item / units.blocks, place = item % units.blocks;
    const bool is_luma = place < luma_blocks, is_coded = unit > first && unit < all_units;
    const bool is_outside = is_luma && ((unit % units.across * wide + place % wide) * 8 >= src.width ||
                                        (unit / units.across * tall + place / wide) * 8 >= src.height);
    TABLES tables = both_tables + !is_luma;
    int block[64];
    UNROLL for (int n = 0; n < 64; n++)
        block[n] = (int)(words[item * (BLOCK_PITCH / 4) + n / 4] >> (n % 4 * 8) & 255) - 128;
    const bool is_certain = transform(block, is_fast);
    short coefficients[64];
    ulong present = quantize(coefficients, block, tables);
    dc_values[item] = unit < 0 ? 0 : is_outside ? OUTSIDE_BLOCK : coefficients[0];
    barrier(CLK_LOCAL_MEM_FENCE);

    int difference = 0;
    if (is_coded && !is_outside) {
        int before = item - (!is_luma ? units.blocks : place > 0 ? 1 : src.channels);
        while (dc_values[before] == OUTSIDE_BLOCK)
            before--;
        difference = coefficients[0] - dc_values[before];
    } else {
        present = 0;
    }
    const int length = put_block(words, false, 0, difference, coefficients, present, tables);
    lengths[item] = !is_coded ? 0 : is_certain ? length : 32 * SLOT_WORDS;
    barrier(CLK_LOCAL_MEM_FENCE);

    int start = 0, total = 0;
    for (int other = 0; other < GROUP; other++) {
        start = other == item ? total : start;
        total += lengths[other];
    }
    const int used = total / 32 < SLOT_WORDS ? total / 32 + 1 : 0;
    for (int n = item; n < used; n += GROUP)
        words[n] = n == used - 1 ? ~0u >> total % 32 : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_coded && used)
        put_block(words, true, start, difference, coefficients, present, tables);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int n = item; n < used; n += GROUP)
        slots[get_group_id(0) * SLOT_WORDS + n] = words[n];
    if (item == 0)
        slot_bits[get_group_id(0)] = total;
}
