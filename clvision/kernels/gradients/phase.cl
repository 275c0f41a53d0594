// The direction of (x, y). The built-in atan2 differs from device to device, so it is not used.

// The angle of a vector with 0 ≤ minor ≤ major, in degrees; exact at 0 and 45.
INLINE VEC(f32) LOCAL(first_octant)(VEC(f32) minor, VEC(f32) major)
{
    // Measured from the nearer end, the tangent is small enough for a short polynomial.
    const VEC(s32) steep = minor > major * 0.41421356f;
    const VEC(f32) half_minor = minor * 0.5f, half_major = major * 0.5f;
    const VEC(f32) t =
        (steep ? half_minor - half_major : minor) / (steep ? half_minor + half_major : major);
    const VEC(f32) square = t * t;
    const VEC(f32) series =
        (square * -19.087611f + 57.295642f) + square * square * (square * -6.176202f + 11.219042f);
    const VEC(f32) angle = t * series + (steep ? SPLAT(f32, 45) : SPLAT(f32, 0));
    return minor == major ? (major == 0.0f ? SPLAT(f32, 0) : SPLAT(f32, 45)) : angle;
}

INLINE VEC(OUT) STAGE(VEC(T) across, VEC(T2) down, int truncate)
{
    const VEC(f32) x = CONVERT(f32, across), y = CONVERT(f32, down);
    const VEC(f32) size_x = EACH_F32(fabs, x), size_y = EACH_F32(fabs, y);
    const VEC(s32) upright = size_y > size_x;
    VEC(f32) angle = LOCAL(first_octant)(upright ? size_x : size_y, upright ? size_y : size_x);
    angle = upright ? 90.0f - angle : angle;
    angle = x < 0.0f ? 180.0f - angle : angle;
    angle = y < 0.0f ? (UNSIGNED ? 180.0f : 360.0f) - angle : angle;
#if IS_FLOAT(OUT)
    return angle == 360.0f ? SPLAT(f32, 0) : angle;
#elif UNSIGNED
    return ROUND_TO(OUT, angle, truncate);
#else
    // A whole turn wraps round to 0.
    return CONVERT(OUT, SATURATE(u16, f32, angle * (256.0f / 360) + 0.5f));
#endif
}
