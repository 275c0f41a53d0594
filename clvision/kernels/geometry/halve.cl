// A half pyramid's next level for grey u8 on a CPU, with the same result as resample.cl. The 5×5
// binomial sum fits in 16 bits, and a vector of 32 bytes read as 16 pairs needs no shuffle to part
// even pixels from odd. The first pixel's centre is at (`left`, `top`) of the band `image`.

#define LOW ((Pairs)0xFF)
#define HIGH ((Pairs)8)

typedef ushort16 Pairs;
typedef uchar16 unaligned __attribute__((aligned(1), may_alias));

#define WEIGHT(tap) ((tap) == 2 ? 6 : (tap) % 2 ? 4 : 1)
#define PAIRS_AT(pointer) AS_TYPE(LOAD_AT(u8, pointer), Pairs)

INLINE uchar16 sixteen_inside(__global const u8 *const *rows, long centre, ushort bias)
{
    Pairs sum = bias;
    UNROLL for (int r = 0; r < 5; r++) {
        __global const u8 *at = rows[r] + centre;
        const Pairs before = PAIRS_AT(at - 2), middle = PAIRS_AT(at), after = PAIRS_AT(at + 2);
        const Pairs across = (before & LOW) + (after & LOW) + (middle & LOW) * (ushort)6 +
                             ((before >> HIGH) + (middle >> HIGH)) * (ushort)4;
        sum += across * (ushort)WEIGHT(r);
    }
    return CONVERT_VECTOR(sum >> HIGH, uchar16);
}

RARELY_CALLED u8 one_anywhere(__global const u8 *const *rows, int centre, int width, int bias)
{
    int sum = bias;
    for (int n = 0; n < 5; n++) {
        const int x = clamp(centre + n - 2, 0, width - 1);
        for (int r = 0; r < 5; r++)
            sum += WEIGHT(n) * WEIGHT(r) * rows[r][x];
    }
    return sum >> 8;
}

__kernel void halve(VIEW_ARG(result), VIEW_ARG(image), int left, int top, int bias)
{
    const View dst = VIEW(result), src = VIEW(image);
    // Vectors begin at the second pixel, and the last one overlaps its neighbour.
    const int last = (src.width - LANES - 2 - left) / 2, end = last < 1 ? 1 : last + 16;
    FOR_EACH_ROW(y, dst.height) {
        __global const u8 *rows[5];
        UNROLL for (int r = 0; r < 5; r++)
            rows[r] = BORDERED_ROW(u8, src, top + 2 * y + r - 2, (Border)BORDER_REPLICATE);
        __global u8 *row = ROW(u8, dst, y);
        row[0] = one_anywhere(rows, left, src.width, bias);
        for (int next = 1; next < end; next += 16) {
            const int x = next < last ? next : last;
            *(__global unaligned *)(row + x) = sixteen_inside(rows, left + 2 * x, bias);
        }
        for (int x = end; x < dst.width; x++)
            row[x] = one_anywhere(rows, left + 2 * x, src.width, bias);
    }
}
