// What Richardson-Lucy does between its two blurs. The estimate and the ratios are f32.
//
// Build options: T.

#include "lib/compact.h"

#define FOR_EACH_SAMPLE_VECTOR(x, y, view)                                                        \
    FOR_EACH_ROW(y, (view).height) FOR_EACH_VECTOR(x, (view).width * (view).channels)
#define GET(type, view) LOAD(type, ROW(type, view, y), x, (view).width * (view).channels)
#define SET(view, vector) STORE(f32, ROW(f32, view, y), x, (view).width * (view).channels, vector)

INLINE VEC(s32) is_light(VEC(f32) samples) { return (samples >= 0.0f) & (samples < INFINITY); }

// Any flat estimate gives the same next one. Also notes whether a sample is no amount of light.
__kernel void start(VIEW_ARG(estimate), VIEW_ARG(image), __global u32 *strays)
{
    const View estimate = VIEW(estimate), image = VIEW(image);
    FOR_EACH_SAMPLE_VECTOR(x, y, image) {
        SET(estimate, SPLAT(f32, 0.5f));
        if (LANE_BITS(~is_light(CONVERT(f32, GET(T, image)))))
            atomic_or(strays, 1);
    }
}

// Turns the blurred estimate into the image's ratio to it.
__kernel void compare(VIEW_ARG(ratios), VIEW_ARG(image))
{
    const View ratios = VIEW(ratios), image = VIEW(image);
    FOR_EACH_SAMPLE_VECTOR(x, y, image) {
        const VEC(f32) seen = CONVERT(f32, GET(T, image));
        SET(ratios, (is_light(seen) ? seen : SPLAT(f32, 0)) / (GET(f32, ratios) + 1e-12f));
    }
}

// The background dies away, and is cut off before it reaches the slow, subnormal floats.
__kernel void correct(VIEW_ARG(estimate), VIEW_ARG(factors))
{
    const View estimate = VIEW(estimate), factors = VIEW(factors);
    FOR_EACH_SAMPLE_VECTOR(x, y, estimate) {
        const VEC(f32) corrected = GET(f32, estimate) * GET(f32, factors);
        SET(estimate, corrected < 1e-25f ? SPLAT(f32, 0) : corrected);
    }
}
