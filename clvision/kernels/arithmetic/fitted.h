// A vector of any type as `to`: rounded to nearest, halves up, and saturated.
#define NEAREST(to, from, vector)                                                                 \
    (IS_FLOAT(from) ? ROUND_TO(to, CONVERT(f32, vector), false) : SATURATE(to, from, vector))
