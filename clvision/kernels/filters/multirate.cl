// One stage of a very wide blur: a weighted mean along one axis that may shrink or enlarge it.
//
// Result i has place p = i + `offset`. It reads `taps` samples from p / `up` × `down` + `origin`,
// with the (p % `up`)th set of weights. `mean_across` only ever sees few rows, so it is kept plain.
//
// Build options: T, OUT, DIVISION, FITS, SUM.

#include "filters/anchor.h"
#include "filters/scale.h"

#define STAGE_PARAMETERS                                                                          \
    VIEW_ARG(result), VIEW_ARG(image), Border border, __global const float *weights, int taps,    \
        int up, int down, int offset, int origin

INLINE VEC(f32) fetch(View src, int x, int y, Border border)
{
    __global const T *row = BORDERED_ROW(T, src, y, border);
    return CONVERT(f32, row ? LOAD(T, row, x, src.width * src.channels)
                            : LOAD_BORDERED(T, row, x, src.width, src.channels, border));
}

__kernel void mean_down(STAGE_PARAMETERS, Scale scale)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int samples = dst.width * dst.channels;
    FOR_EACH_ROW(y, dst.height) {
        const int first = (y + offset) / up * down + origin;
        __global const float *set = weights + (y + offset) % up * taps;
        FOR_EACH_VECTOR(x, samples) {
            const VEC(f32) anchor = anchor_of(fetch(src, x, first + taps / 2, border));
            VEC(f32) sum = SPLAT(f32, 0);
            for (int tap = 0; tap < taps; tap++)
                sum += (fetch(src, x, first + tap, border) - anchor) * set[tap];
            STORE(OUT, ROW(OUT, dst, y), x, samples, scaled(anchor + sum, scale));
        }
    }
}

#if IS_FLOAT(T) && IS_FLOAT(OUT)

__kernel void mean_across(STAGE_PARAMETERS)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int channels = dst.channels;
    FOR_EACH_ROW(y, dst.height) FOR_EACH_PIXEL(x, dst.width) {
        const int first = (x + offset) / up * down + origin;
        __global const float *set = weights + (x + offset) % up * taps, *row = ROW(f32, src, y);
        for (int channel = 0; channel < channels; channel++) {
#define TAP(tap) BORDERED_SAMPLE(f32, row, first + (tap), channel, src.width, channels, border)
            const float anchor = anchor_of(SPLAT(f32, TAP(taps / 2))).s0;
            float sum = 0;
            for (int tap = 0; tap < taps; tap++)
                sum += (TAP(tap) - anchor) * set[tap];
            ROW(f32, dst, y)[x * channels + channel] = anchor + sum;
        }
    }
}

#endif
