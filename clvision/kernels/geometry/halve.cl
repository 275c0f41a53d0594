// A half pyramid's next level for grey u8 on a CPU, with the same result as resample.cl. The 5×5
// binomial sum fits in 16 bits, and a vector of 32 bytes read as 16 pairs needs no shuffle to part
// even pixels from odd. The first pixel's centre is at (`left`, `top`) of the band `image`.

#define LOW ((Pairs)0xFF)
#define HIGH ((Pairs)8)

typedef ushort16 Pairs;
typedef uchar16 unaligned __attribute__((aligned(1), may_alias));

INLINE Pairs pairs_at(__global const u8 *row, int x, int width, bool inside)
{
    const Border edge = (Border)BORDER_REPLICATE;
    const VEC(u8) bytes = inside ? LOAD_AT(u8, row + x) : LOAD_BORDERED(u8, row, x, width, 1, edge);
    return __builtin_astype(bytes, Pairs);
}

INLINE uchar16 blurred(__global const u8 *const *rows, int x, int width, bool inside, ushort bias)
{
    Pairs sum = bias;
    UNROLL for (int r = 0; r < 5; r++) {
        const Pairs before = pairs_at(rows[r], x - 2, width, inside);
        const Pairs middle = pairs_at(rows[r], x, width, inside);
        const Pairs after = pairs_at(rows[r], x + 2, width, inside);
        const Pairs across = (before & LOW) + (after & LOW) + (middle & LOW) * (ushort)6 +
                             ((before >> HIGH) + (middle >> HIGH)) * (ushort)4;
        sum += across * (ushort)(r == 2 ? 6 : r % 2 ? 4 : 1);
    }
    return __builtin_convertvector(sum >> HIGH, uchar16);
}

__kernel void halve(VIEW_ARG(result), VIEW_ARG(image), int left, int top, int bias)
{
    const View dst = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, dst.height) {
        __global const u8 *rows[5];
        UNROLL for (int r = 0; r < 5; r++)
            rows[r] = BORDERED_ROW(u8, src, top + 2 * y + r - 2, (Border)BORDER_REPLICATE);
        __global u8 *row = ROW(u8, dst, y);
        for (int x = 0; x < dst.width; x += 16) {
            const int centre = left + 2 * x;
            if (LIKELY(centre >= 2 && centre + 2 + LANES <= src.width)) {
                *(__global unaligned *)(row + x) = blurred(rows, centre, src.width, true, bias);
            } else {
                const uchar16 values = blurred(rows, centre, src.width, false, bias);
                for (int n = 0; n < min(16, dst.width - x); n++)
                    row[x + n] = values[n];
            }
        }
    }
}
