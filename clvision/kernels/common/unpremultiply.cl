// The way back from premultiply.cl. Where nothing is visible, the colour is 0.

INLINE void STAGE(VEC(OUT) *out, const VEC(f32) *pixel, float was_opaque, float opaque)
{
    const VEC(f32) alpha = pixel[CHANNELS - 1], opacity = alpha / was_opaque;
    UNROLL for (int channel = 0; channel < CHANNELS - 1; channel++) {
        VEC(f32) colour = alpha > 0.0f ? pixel[channel] / opacity : SPLAT(f32, 0);
        // The division may fall just short of a whole value, which truncating would then lose.
        if (TRUNCATE && !IS_FLOAT(OUT))
            colour = opacity == 1.0f ? colour : round_half_up(colour);
        out[channel] = ROUND_TO(OUT, colour, TRUNCATE);
    }
    out[CHANNELS - 1] = ROUND_TO(OUT, opaque == was_opaque ? alpha : opacity * opaque, TRUNCATE);
}
