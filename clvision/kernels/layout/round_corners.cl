// The share of each pixel that lies in a rectangle with round corners.

INLINE void STAGE(VEC(f32) *out, const VEC(T) *pixel, VEC(s32) x, s32 y, int width, int height,
                  float radius)
{
    // From the centre of the nearest corner's circle, outwards.
    const float down = radius - 0.5f - min(y, height - 1 - y);
    *out = SPLAT(f32, 1);
    if (down > 0.0f) {
        const VEC(f32) across = radius - 0.5f - CONVERT(f32, MIN(s32, x, width - 1 - x));
        const VEC(f32) distance = EACH_F32(sqrt, across * across + down * down);
        *out = across > 0.0f ? radius + 0.5f - distance : *out;
    }
}
