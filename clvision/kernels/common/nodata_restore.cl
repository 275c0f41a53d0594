// `nodata` where the weight is below a half. Any other sample with that value becomes `beside`.
//
// Build options: ANY_CHANNEL, whether one missing channel makes the whole pixel missing.

INLINE void STAGE(VEC(OUT) *out, const VEC(T) *pixel, const VEC(f32) *weight, OUT nodata,
                  OUT beside)
{
    VEC(f32) least = weight[0];
    UNROLL for (int channel = 1; channel < CHANNELS2; channel++)
        least = MIN(f32, least, weight[channel]);
    UNROLL for (int channel = 0; channel < CHANNELS; channel++) {
        const VEC(f32) own = ANY_CHANNEL ? least : weight[channel % CHANNELS2];
        const VEC(OUT) missing = SPLAT(OUT, nodata);
        const VEC(OUT) value = pixel[channel] == missing ? SPLAT(OUT, beside) : pixel[channel];
        const VEC(OUT) is_there = CONVERT(OUT, own >= 0.4999f ? SPLAT(f32, 1) : SPLAT(f32, 0));
        out[channel] = is_there != SPLAT(OUT, 0) ? value : missing;
    }
}
