// What lies outside an image. Nothing is padded: a coordinate is mapped back inside, or stands for
// a constant. Only the edges pay for this, so the rule is an argument and not a build option.

#define BORDER_REPLICATE 0
#define BORDER_CONSTANT 1
#define BORDER_REFLECT 2
#define BORDER_REFLECT101 3
#define BORDER_WRAP 4

// s0 is the rule; s4 to s7 hold each channel's constant, as the bits of an s32, u32 or f32.
typedef int8 Border;

#define OUTSIDE (-1)

INLINE int modulo(int value, int period)
{
    const int rest = value % period;
    return rest < 0 ? rest + period : rest;
}

// The index in 0..size that `index` stands for, or OUTSIDE for the constant.
INLINE int border_index(int index, int size, Border border)
{
    if (LIKELY((uint)index < (uint)size))
        return index;
    if (border.s0 == BORDER_REPLICATE)
        return index < 0 ? 0 : size - 1;
    if (border.s0 == BORDER_CONSTANT)
        return OUTSIDE;
    const int mirror = 2 * size - (border.s0 == BORDER_REFLECT ? 1 : 2);
    const int period = border.s0 == BORDER_WRAP    ? size
                       : border.s0 == BORDER_REFLECT ? 2 * size
                                                     : max(mirror, 1);
    const int folded = modulo(index, period);
    return folded < size ? folded : mirror - folded;
}

INLINE int border_bits(Border border, int channel)
{
    return channel < 2 ? (channel ? border.s5 : border.s4) : (channel == 2 ? border.s6 : border.s7);
}

#define BORDER_VALUE(type, border, channel)                                                       \
    (IS_FLOAT(type) ? (type)as_float(border_bits(border, channel))                                \
                    : (type)border_bits(border, channel))

INLINE __global uchar *bordered_row(View view, int y, Border border)
{
    const int inside = border_index(y, view.height, border);
    return inside == OUTSIDE ? 0 : ROW(uchar, view, inside);
}

// The row that any y stands for, or a null pointer for a row of the constant.
#define BORDERED_ROW(type, view, y, border) ((__global const type *)bordered_row(view, y, border))
