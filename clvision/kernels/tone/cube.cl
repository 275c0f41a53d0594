// RGB through a table of colours, `size` entries along each of its DIMENSIONS axes. One dimension
// is interpolated linearly for each channel. In three, a cell is six tetrahedra about its grey
// diagonal, and a pixel is a mix of the four corners of its own.

#define ENTRY(lane, at, channel) table[at[lane] + (channel)]
#define GATHERED(at, channel) (VEC(f32))(EACH_LANE(ENTRY, at, channel))
#define EITHER(test, a, b) ((test) ? SPLAT(s32, a) : SPLAT(s32, b))

INLINE void STAGE(VEC(OUT) *out, const VEC(T) *pixel, __global const float *table, int size,
                  float red_start, float green_start, float blue_start, float red_step,
                  float green_step, float blue_step, float white)
{
    const float starts[3] = {red_start, green_start, blue_start};
    const float steps[3] = {red_step, green_step, blue_step};
    VEC(s32) cell[3];
    VEC(f32) part[3], colour[3];
    UNROLL for (int channel = 0; channel < 3; channel++) {
        VEC(f32) place = (CONVERT(f32, pixel[channel]) - starts[channel]) * steps[channel];
        place = place > 0.0f ? place : SPLAT(f32, 0);
        place = place < size - 1.0f ? place : SPLAT(f32, size - 1);
        cell[channel] = MIN(s32, CONVERT(s32, place), SPLAT(s32, size - 2));
        part[channel] = place - CONVERT(f32, cell[channel]);
    }
#if DIMENSIONS == 1
    UNROLL for (int channel = 0; channel < 3; channel++) {
        int at[LANES];
        TO_LANES(s32, at, 3 * cell[channel]);
        colour[channel] = GATHERED(at, channel) * (1.0f - part[channel]) +
                          GATHERED(at, channel + 3) * part[channel];
    }
#else
    // The way from the cell's first corner to its last goes along the largest part's axis first.
    const int red = 3, green = 3 * size, blue = 3 * size * size;
    const VEC(s32) red_over_green = part[0] > part[1];
    const VEC(f32) upper = red_over_green ? part[0] : part[1];
    const VEC(f32) lower = red_over_green ? part[1] : part[0];
    const VEC(s32) blue_is_most = part[2] > upper, blue_is_least = part[2] < lower;
    const VEC(f32) most = blue_is_most ? part[2] : upper, least = blue_is_least ? part[2] : lower;
    const VEC(f32) middle = blue_is_most ? upper : blue_is_least ? lower : part[2];
    const VEC(s32) first = cell[0] * red + cell[1] * green + cell[2] * blue;
    const VEC(s32) last = first + (red + green + blue);
    const VEC(s32) corners[4] = {
        first,
        first + (blue_is_most ? SPLAT(s32, blue) : EITHER(red_over_green, red, green)),
        last - (blue_is_least ? SPLAT(s32, blue) : EITHER(red_over_green, green, red)),
        last,
    };
    const VEC(f32) weights[4] = {1.0f - most, most - middle, middle - least, least};
    colour[0] = colour[1] = colour[2] = SPLAT(f32, 0);
    for (int corner = 0; corner < 4; corner++) {
        int at[LANES];
        TO_LANES(s32, at, corners[corner]);
        UNROLL for (int channel = 0; channel < 3; channel++)
            colour[channel] += GATHERED(at, channel) * weights[corner];
    }
#endif
    UNROLL for (int channel = 0; channel < 3; channel++) {
        const VEC(f32) value = colour[channel] * white;
#if IS_FLOAT(OUT)
        const VEC(f32) own = CONVERT(f32, pixel[channel]);
        out[channel] = own == own ? value : own;
#else
        out[channel] = ROUND_TO(OUT, value < white ? value : SPLAT(f32, white), false);
#endif
    }
}
