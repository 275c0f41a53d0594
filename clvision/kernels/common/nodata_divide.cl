// A weighted sum of the samples that are there, over the sum of their weights.

INLINE VEC(OUT) STAGE(VEC(f32) sum, VEC(f32) weight, int truncate)
{
    const VEC(f32) mean = weight > 0.0f ? sum / weight : SPLAT(f32, 0);
    // The division may fall just short of a whole value, which truncating would then lose.
    return ROUND_TO(OUT, truncate && !IS_FLOAT(OUT) ? mean + 0.002f : mean, truncate);
}
