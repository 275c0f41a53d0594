// A mean of floats is taken as one of its samples, the anchor, plus the mean difference from that.
// On a flat image every difference is 0, so rounding cannot move it.

// Infinity and NaN cannot be taken away again, and differences from a huge value would overflow.
INLINE VEC(f32) anchor_of(VEC(f32) sample)
{
    return (sample < 1e30f) & (sample > -1e30f) ? sample : SPLAT(f32, 0);
}
