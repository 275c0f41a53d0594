// From a JPEG's coefficients to its pixels, as libjpeg-turbo makes them: the inverse transform, at
// the full or a reduced size, then triangular interpolation of chroma, then RGB.

#include "jpeg/dct.h"
#include "jpeg/picture.h"

// libjpeg-turbo's variants for each processor agree only on values that an encoder can give. Beyond
// these, some wrap round and others saturate, so the host must say what the pixels are.
#define LARGEST_COEFFICIENT 4095
#define LARGEST_BETWEEN_PASSES 16383
#define LARGEST_SAMPLE 511

// Eight values, `stride` apart, become `size` values in their place. Gives the largest magnitude.
INLINE uint inverse_transform(int *values, int stride, int size, int shift)
{
    int in[8], out[8];
    UNROLL for (int n = 0; n < 8; n++)
        in[n] = values[n * stride];
    if (size == 8) {
        const int sum = (in[0] + in[4]) * 8192, difference = (in[0] - in[4]) * 8192;
        const int2 turned = rotated(in[2], in[6]);
        const int4 even = (int4)(sum + turned.x, difference + turned.y, difference - turned.y,
                                 sum - turned.x);
        const int4 odd = odd_part(in[1], in[3], in[5], in[7]);
        out[0] = even.x + odd.x, out[1] = even.y + odd.y, out[2] = even.z + odd.z;
        out[3] = even.w + odd.w, out[4] = even.w - odd.w, out[5] = even.z - odd.z;
        out[6] = even.y - odd.y, out[7] = even.x - odd.x;
    } else if (size == 4) {
        const int mean = in[0] * 16384, bend = 15137 * in[2] - 6270 * in[6];
        const int outer = 20995 * in[1] + 7373 * in[3] - 4926 * in[5] - 4176 * in[7];
        const int inner = 8697 * in[1] - 17799 * in[3] + 11893 * in[5] - 1730 * in[7];
        out[0] = mean + bend + outer, out[1] = mean - bend + inner;
        out[2] = mean - bend - inner, out[3] = mean + bend - outer;
        shift += 1;
    } else {
        const int slope = 29692 * in[1] - 10426 * in[3] + 6967 * in[5] - 5906 * in[7];
        out[0] = in[0] * 32768 + slope, out[1] = in[0] * 32768 - slope;
        shift += 2;
    }
    uint largest = 0;
    UNROLL for (int n = 0; n < size; n++) {
        values[n * stride] = descaled(out[n], shift);
        largest = max(largest, abs(values[n * stride]));
    }
    return largest;
}

// False if a value was out of range.
INLINE bool write_block(__global uchar *to, int pitch, int *block, int size)
{
    uint between = 0, sample = 0;
    UNROLL for (int x = 0; x < 8; x++)
        between = max(between, inverse_transform(block + x, 8, size, 11));
    // The reduced transforms' constants are larger, so their 32 bits are full sooner.
    if (between > (size == 8 ? LARGEST_BETWEEN_PASSES : LARGEST_BETWEEN_PASSES / 2))
        return false;
    UNROLL for (int y = 0; y < size; y++, to += pitch) {
        sample = max(sample, inverse_transform(block + 8 * y, 1, size, 18));
        ulong row = 0;
        UNROLL for (int x = 0; x < size; x++)
            row |= (ulong)clamp(block[8 * y + x] + 128, 0, 255) << (8 * x);
        if (size == 8)
            *(__global ulong *)to = row;
        else if (size == 4)
            *(__global uint *)to = row;
        else
            *(__global ushort *)to = row;
    }
    return sample <= LARGEST_SAMPLE;
}

// A work-item a block.
__kernel void make_planes(__global const Picture *picture, __global const int4 *coefficients,
                          __global uchar *planes, __global int *status)
{
    const int number = get_global_id(0);
    if (number >= picture->blocks)
        return;
    const int unit = number / unit_blocks(picture), place = number % unit_blocks(picture);
    const int component = max(place - picture->wide * picture->tall + 1, 0);
    int across = unit % picture->units_across, down = unit / picture->units_across;
    if (component == 0) {
        across = across * picture->wide + place % picture->wide;
        down = down * picture->tall + place / picture->wide;
    }
    const Plane plane = picture->planes[component];
    __global uchar *to = planes + plane.offset + (down * plane.pitch + across) * plane.block_size;

    int block[64];
    uint largest = 0;
    UNROLL for (int n = 0; n < 8; n++) {
        const int4 packed = coefficients[(size_t)number * 8 + n];
        const int pairs[4] = {packed.x, packed.y, packed.z, packed.w};
        UNROLL for (int m = 0; m < 8; m++) {
            const int value = (short)(pairs[m / 2] >> (m % 2 * 16)) * picture->steps[component][8 * n + m];
            block[ZIGZAG[8 * n + m]] = value;
            largest = max(largest, abs(value));
        }
    }
    bool is_in_range = largest <= LARGEST_COEFFICIENT;
    if (is_in_range && plane.block_size == 8)
        is_in_range = write_block(to, plane.pitch, block, 8);
    else if (is_in_range && plane.block_size == 4)
        is_in_range = write_block(to, plane.pitch, block, 4);
    else if (is_in_range && plane.block_size == 2)
        is_in_range = write_block(to, plane.pitch, block, 2);
    else if (is_in_range)
        *to = clamp(descaled(block[0], 3) + 128, 0, 255);
    if (!is_in_range)
        leave_to_host(status);
}

// For the eight pixels from x, less 128. A pixel takes 3/4 of its own sample, and 1/4 of the next
// nearest. Neighbours round in opposite directions, so that the picture gets no darker or lighter.
INLINE void chroma_of(int *chroma, PICTURE picture, __global const uchar *planes, int component,
                      int x, int y)
{
    const Plane plane = picture->planes[component];
    const int last = picture->chroma_width - 1, own_row = y >> picture->shift_y;
    const int other_row = clamp(own_row + (y % 2 ? 1 : -1), 0, picture->chroma_height - 1);
    __global const uchar *near = planes + plane.offset + own_row * plane.pitch;
    __global const uchar *far = picture->smooth_y ? planes + plane.offset + other_row * plane.pitch : near;
    if (picture->smooth_x) {
        int sums[6];
        UNROLL for (int n = 0; n < 6; n++) {
            const int column = clamp(x / 2 - 1 + n, 0, last);
            sums[n] = 3 * near[column] + far[column];
        }
        const int2 bias = picture->smooth_y ? (int2)(8, 7) : (int2)(4, 8);
        UNROLL for (int n = 0; n < 4; n++) {
            chroma[2 * n] = ((3 * sums[n + 1] + sums[n] + bias.x) >> 4) - 128;
            chroma[2 * n + 1] = ((3 * sums[n + 1] + sums[n + 2] + bias.y) >> 4) - 128;
        }
    } else {
        UNROLL for (int n = 0; n < 8; n++) {
            const int column = min((x + n) >> picture->shift_x, last);
            chroma[n] = ((3 * near[column] + far[column] + 1 + y % 2) >> 2) - 128;
        }
    }
}

// A work-item makes eight pixels. The rows of the result and of the planes are padded to 8 bytes.
__kernel void make_pixels(VIEW_ARG(result), __global const Picture *picture,
                          __global const uchar *planes)
{
    const View dst = VIEW(result);
    const int x = get_global_id(0) * 8, y = get_global_id(1);
    if (x >= dst.width || y >= dst.height)
        return;
    const ulong lumas = *(__global const ulong *)(planes + y * picture->planes[0].pitch + x);
    __global ulong *to = (__global ulong *)(ROW(uchar, dst, y) + x * dst.channels);
    if (dst.channels == 1) {
        *to = lumas;
        return;
    }
    int blue[8], red[8];
    chroma_of(blue, picture, planes, 1, x, y);
    chroma_of(red, picture, planes, 2, x, y);
    uint words[6] = {0, 0, 0, 0, 0, 0};
    UNROLL for (int n = 0; n < 8; n++) {
        const int luma = lumas >> (8 * n) & 255;
        const int shifts[3] = {91881 * red[n], -22554 * blue[n] - 46802 * red[n], 116130 * blue[n]};
        UNROLL for (int c = 0; c < 3; c++) {
            const uint sample = clamp(luma + descaled(shifts[c], 16), 0, 255);
            words[(3 * n + c) / 4] |= sample << ((3 * n + c) % 4 * 8);
        }
    }
    UNROLL for (int n = 0; n < 3; n++)
        if (3 * x + 8 * n < 3 * dst.width)
            to[n] = upsample(words[2 * n + 1], words[2 * n]);
}
