// Lays a box of one colour over the image, and over that, letters of another. `ink` says how much
// of each of the box's pixels they cover.

#include "layout/composite.inc"

#define INK_AT(lane, row) row[columns[lane]]

INLINE void LOCAL(paint)(VEC(T) *pixel, float red, float green, float blue, VEC(f32) cover,
                         float white, float opaque)
{
    const VEC(f32) colour[3] = {SPLAT(f32, red), SPLAT(f32, green), SPLAT(f32, blue)};
    VEC(T) under[CHANNELS];
    UNROLL for (int channel = 0; channel < CHANNELS; channel++)
        under[channel] = pixel[channel];
    LOCAL(composite)(pixel, under, colour, cover, MODE_OVER, white, opaque);
}

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel, VEC(s32) x, s32 y, __global const u8 *ink,
                  int left, int top, int width, int height, float red, float green, float blue,
                  float opacity, float box_red, float box_green, float box_blue, float box_opacity,
                  float white, float opaque)
{
    UNROLL for (int channel = 0; channel < CHANNELS; channel++)
        out[channel] = pixel[channel];
    if (y < top || y - top >= height || x.s0 + LANES <= left || x.s0 - left >= width)
        return;
    const VEC(f32) in_box = (x >= left) & (x - left < width) ? SPLAT(f32, 1) : SPLAT(f32, 0);
    if (box_opacity > 0.0f)
        LOCAL(paint)(out, box_red, box_green, box_blue, in_box * box_opacity, white, opaque);
    int columns[LANES];
    TO_LANES(s32, columns, CLAMP(s32, x - left, SPLAT(s32, 0), SPLAT(s32, width - 1)));
    __global const u8 *row = ink + (y - top) * width;
    const VEC(f32) letters = CONVERT(f32, (VEC(u8))(EACH_LANE(INK_AT, row))) / 255.0f;
    LOCAL(paint)(out, red, green, blue, in_box * letters * opacity, white, opaque);
}
