// A gain for each channel, then contrast about middle grey, then saturation about the luma.
// A factor of 1 is passed over, so that it changes no bit. An even number of channels ends in alpha.

#define COLOURS (CHANNELS < 3 ? 1 : 3)

INLINE void STAGE(VEC(T) *out, const VEC(T) *pixel, float red_gain, float green_gain,
                  float blue_gain, float contrast, float saturation, float white)
{
    const float gains[3] = {red_gain, green_gain, blue_gain}, middle = white / 2;
    VEC(f32) colour[3];
    UNROLL for (int channel = 0; channel < COLOURS; channel++) {
        colour[channel] = CONVERT(f32, pixel[channel]) * gains[channel];
        if (contrast != 1.0f)
            colour[channel] = middle + (colour[channel] - middle) * contrast;
    }
    if (COLOURS == 3 && saturation != 1.0f) {
        // From green, so that a grey pixel's luma is its exact value.
        const VEC(f32) luma = colour[1] + (colour[0] - colour[1]) * RED_WEIGHT +
                              (colour[2] - colour[1]) * BLUE_WEIGHT;
        UNROLL for (int channel = 0; channel < 3; channel++)
            colour[channel] = luma + (colour[channel] - luma) * saturation;
    }
    UNROLL for (int channel = 0; channel < COLOURS; channel++) {
        const VEC(f32) value = colour[channel], within = value < white ? value : SPLAT(f32, white);
        out[channel] = ROUND_TO(T, IS_FLOAT(T) ? value : within, false);
    }
    if (CHANNELS > COLOURS)
        out[CHANNELS - 1] = pixel[CHANNELS - 1];
}
