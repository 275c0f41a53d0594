// Undoes PNG's filters, for 8-bit samples on a CPU. Each filtered row begins with its filter's number.
//
// A pixel depends on its neighbours to the left, above and above left, which leaves one row nothing
// to do side by side. So a vector holds a pixel from each of BAND rows, each row one pixel behind
// the row above it. What lies above a pixel is then in the vector of the step before.

#define BAND 8

typedef uint Pixels __attribute__((ext_vector_type(BAND)));
typedef uint UnalignedPixel __attribute__((aligned(1), may_alias));
enum { NONE, SUB, UP, AVERAGE, PAETH };

typedef struct {
    VEC(u8) filters, left, corner;
} Band;

INLINE VEC(u8) apart(VEC(u8) a, VEC(u8) b) { return MAX(u8, a, b) - MIN(u8, a, b); }

// The neighbour that is nearest to left + above − corner, found without leaving 8 bits.
INLINE VEC(u8) paeth(VEC(u8) left, VEC(u8) above, VEC(u8) corner)
{
    const VEC(u8) to_left = apart(above, corner), to_above = apart(left, corner);
    // If both lie on one side of the corner, it is the furthest.
    const VEC(u8) to_corner = (left >= corner) == (above >= corner) ? SPLAT(u8, 255) : apart(to_left, to_above);
    const VEC(u8) nearer = to_left <= to_above ? left : above;
    return MIN(u8, to_left, to_above) <= to_corner ? nearer : corner;
}

// `top` is the pixel above the first row's.
INLINE Pixels next_pixels(Band *band, Pixels filtered, uint top)
{
    const VEC(u8) left = band->left, filters = band->filters;
    Pixels lowered = AS_TYPE(left, Pixels).s00123456;
    lowered.s0 = top;
    const VEC(u8) above = AS_TYPE(lowered, VEC(u8));
    const VEC(u8) mean = (left & above) + ((left ^ above) >> (u8)1);
    const VEC(u8) simple = filters == (u8)SUB ? left : filters == (u8)UP ? above : filters == (u8)AVERAGE ? mean : SPLAT(u8, 0);
    band->left = AS_TYPE(filtered, VEC(u8)) + (filters == (u8)PAETH ? paeth(left, above, band->corner) : simple);
    band->corner = above;
    return AS_TYPE(band->left, Pixels);
}

// 0 outside the image.
INLINE uint pixel_at(__global const uchar *row, int x, View image)
{
    uint pixel = 0;
    for (int c = 0; row && x >= 0 && x < image.width && c < image.channels; c++)
        pixel |= row[(long)x * image.channels + c] << 8 * c;
    return pixel;
}

// One work-item does it all.
__kernel void unfilter(VIEW_ARG(result), VIEW_ARG(rows))
{
    const View dst = VIEW(result), src = VIEW(rows);
    const long channels = dst.channels;
    for (int first = 0; first < dst.height; first += BAND) {
        const int count = min(dst.height - first, BAND);
        __global const uchar *top = first ? ROW(uchar, dst, first - 1) : 0;
        Pixels filters = 0;
        for (int r = 0; r < count; r++)
            filters[r] = *ROW(uchar, src, first + r) * 0x01010101u;
        Band band = {AS_TYPE(filters, VEC(u8)), SPLAT(u8, 0), SPLAT(u8, 0)};
        for (long x = 0; x < dst.width + BAND - 1; x++) {
            // Away from the edges a pixel moves as four bytes. The next step mends those that are too many.
            if (top && count == BAND && x == BAND)
                for (; x + 4 <= dst.width; x++) {
                    __global const uchar *from = ROW(uchar, src, first) + 1 + x * channels;
                    __global uchar *to = ROW(uchar, dst, first) + x * channels;
                    Pixels pixels;
                    UNROLL for (int r = 0; r < BAND; r++)
                        pixels[r] = *(__global const UnalignedPixel *)(from + r * (src.stride_y - channels));
                    pixels = next_pixels(&band, pixels, *(__global const UnalignedPixel *)(top + x * channels));
                    UNROLL for (int r = 0; r < BAND; r++)
                        *(__global UnalignedPixel *)(to + r * (dst.stride_y - channels)) = pixels[r];
                }
            Pixels pixels = 0;
            for (int r = 0; r < count; r++)
                pixels[r] = pixel_at(ROW(uchar, src, first + r) + 1, x - r, dst);
            pixels = next_pixels(&band, pixels, pixel_at(top, x, dst));
            for (int r = max(x - dst.width + 1, 0l); r < count && r <= x; r++)
                for (int c = 0; c < channels; c++)
                    ROW(uchar, dst, first + r)[(x - r) * channels + c] = pixels[r] >> 8 * c;
        }
    }
}
