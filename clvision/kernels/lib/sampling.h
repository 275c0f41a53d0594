// An image's values at LANES places between its pixels, which lie at whole coordinates.
//
//   T, CHANNELS      build options
//   TAPS             1 for nearest (halves up), 2 for bilinear, 4 for bicubic (Catmull-Rom)
//   places_at        base + (u, v). Floats hold only what is left over from the integer base,
//                    so that they are as precise far from the origin as near it.
//   sample_anywhere  the pixels there, under a border rule
//   sample_inside    the same, faster, from `offsets_of` places that have `room_around` them
//
// Equal taps give exactly their value, and a tap without weight has no effect, even if it is NaN.

#include "lib/rounding.h"

// A band of rows that begins at `top` of an image that is `height` high.
typedef struct {
    View view;
    int top, height;
    Border border;
} Source;

// The top left taps, and how far each place is from the pixel before it towards the next.
typedef struct {
    VEC(s32) x, y;
    VEC(f32) across, down;
} Places;

#define BEFORE ((TAPS - 1) / 2)
#define PIXEL_BYTES (CHANNELS * BYTES(T))
// Further out than any image is wide, and small enough for an int with a base added.
#define FAR 0x1p29f

#if TAPS == 1
#define VALUE T
#else
#define VALUE f32
#endif

#if ON_CPU
#define SIGN_BYTES(vector) AS_TYPE(CONVERT(s8, (vector) >> 31), long)
#define EVERY_NEGATIVE(vector) (SIGN_BYTES(vector) == -1)
#define ANY_NEGATIVE(vector) (SIGN_BYTES(vector) != 0)
#else
#define EVERY_NEGATIVE(vector) all(vector)
#define ANY_NEGATIVE(vector) any(vector)
#endif

INLINE VEC(VALUE) interpolate(const VEC(VALUE) *taps, VEC(f32) t)
{
#if TAPS == 1
    return taps[0];
#elif TAPS == 2 && IS_FLOAT(T)
    return (t == 0.0f) | (taps[0] == taps[1]) ? taps[0] : taps[0] * (1.0f - t) + taps[1] * t;
#elif TAPS == 2
    return taps[0] + (taps[1] - taps[0]) * t;
#else
    const VEC(f32) s = 1.0f - t, outer = -0.5f * s * t;
    const VEC(f32) near = 1.0f + t * t * (1.5f * t - 2.5f), far = 1.0f + s * s * (1.5f * s - 2.5f);
    const VEC(f32) sum = taps[1] * near + taps[2] * far + (taps[0] * s + taps[3] * t) * outer;
    const VEC(s32) flat = (taps[0] == taps[1]) & (taps[1] == taps[2]) & (taps[2] == taps[3]);
    return (t == 0.0f) | flat ? taps[1] : sum;
#endif
}

INLINE VEC(T) finished(VEC(VALUE) value, float bias)
{
#if TAPS == 1
    return value;
#elif TAPS == 2 && !IS_SIGNED(T)
    return NARROWED(value + bias); // it lies between its taps
#else
    return NARROWED(BIASED(value, bias));
#endif
}

#if ON_CPU
// Whole words are loaded, each of which serves several samples. The last may hang over the taps.
#define SLACK (((-(TAPS * PIXEL_BYTES) & 3) + PIXEL_BYTES - 1) / PIXEL_BYTES)
typedef uint unaligned_word __attribute__((aligned(1), may_alias));
#define WORD_OF_LANE(lane, first) *(__global const unaligned_word *)((first) + offsets[lane])

INLINE VEC(VALUE) gather_inside(__global const uchar *row, const uint *offsets, int sample)
{
    const int byte = sample * BYTES(T);
    const VEC(u32) words = (VEC(u32))(EACH_LANE(WORD_OF_LANE, row + (byte & -4)));
#if IS_FLOAT(T)
    return REINTERPRET(f32, words);
#else
    return CONVERT(VALUE, CONVERT(T, words >> (uint)(byte % 4 * 8)));
#endif
}
#else
#define SLACK 0
#define SAMPLE_OF_LANE(lane, sample) ((__global const T *)(row + offsets[lane]))[sample]

INLINE VEC(VALUE) gather_inside(__global const uchar *row, const uint *offsets, int sample)
{
    const VEC(T) samples = (VEC(T))(EACH_LANE(SAMPLE_OF_LANE, sample));
#if TAPS == 1
    return samples;
#else
    return WIDENED(samples);
#endif
}
#endif

INLINE void sample_inside(VEC(T) *pixel, View view, const uint *offsets, Places places, float bias)
{
    UNROLL for (int channel = 0; channel < CHANNELS; channel++) {
        VEC(VALUE) rows[TAPS], taps[TAPS];
        UNROLL for (int j = 0; j < TAPS; j++) {
            UNROLL for (int i = 0; i < TAPS; i++)
                taps[i] = gather_inside(ROW(uchar, view, j), offsets, i * CHANNELS + channel);
            rows[j] = interpolate(taps, places.across);
        }
        pixel[channel] = finished(interpolate(rows, places.down), bias);
    }
}

// border_index for a vector, but the constant's pixels get the nearest index inside.
INLINE VEC(s32) brought_inside(VEC(s32) index, int size, Border border)
{
    if (border.s0 == BORDER_REPLICATE || border.s0 == BORDER_CONSTANT)
        return CLAMP(s32, index, SPLAT(s32, 0), SPLAT(s32, size - 1));
    const int mirror = 2 * size - (border.s0 == BORDER_REFLECT ? 1 : 2);
    const int period = border.s0 == BORDER_WRAP      ? size
                       : border.s0 == BORDER_REFLECT ? 2 * size
                                                     : max(mirror, 1);
    VEC(s32) folded = index % period;
    folded += (folded < 0) & period;
    return folded < size ? folded : mirror - folded;
}

// A GPU needs these loops unrolled; on a CPU that would only lengthen the build.
#if ON_CPU
#define EDGE_LOOP _Pragma("nounroll")
#else
#define EDGE_LOOP UNROLL
#endif

#define ANY_SAMPLE_OF_LANE(lane, i) (VALUE)ROW(T, source.view, row[lane])[columns[i][lane] + channel]

INLINE void sample_anywhere(VEC(T) *pixel, Source source, Places places, float bias)
{
    const VEC(s32) x = places.x, y = places.y;
    const int width = source.view.width;
    const int has_constant = -(source.border.s0 == BORDER_CONSTANT);
    const VEC(s32) room =
        (x + (TAPS - 1)) | (y + (TAPS - 1)) | (width - 1 - x) | (source.height - 1 - y);
    if (has_constant && EVERY_NEGATIVE(room)) {
        UNROLL for (int channel = 0; channel < CHANNELS; channel++)
            pixel[channel] = SPLAT(T, BORDER_VALUE(T, source.border, channel));
        return;
    }
    int columns[TAPS][LANES], row[LANES];
    EDGE_LOOP for (int i = 0; i < TAPS; i++)
        TO_LANES(s32, columns[i], brought_inside(x + i, width, source.border) * CHANNELS);
    VEC(VALUE) rows[CHANNELS][TAPS], taps[TAPS];
    EDGE_LOOP for (int j = 0; j < TAPS; j++) {
        // Lanes that hang over the result's end may fall outside the band.
        const VEC(s32) in_band = brought_inside(y + j, source.height, source.border) - source.top;
        TO_LANES(s32, row, CLAMP(s32, in_band, SPLAT(s32, 0), SPLAT(s32, source.view.height - 1)));
        const VEC(s32) row_outside = (y + j < 0) | (y + j >= source.height);
        EDGE_LOOP for (int channel = 0; channel < CHANNELS; channel++) {
            UNROLL for (int i = 0; i < TAPS; i++) {
                const VEC(s32) outside = row_outside | (x + i < 0) | (x + i >= width);
                taps[i] = CONVERT(MASK(VALUE), outside & has_constant)
                              ? SPLAT(VALUE, BORDER_VALUE(T, source.border, channel))
                              : (VEC(VALUE))(EACH_LANE(ANY_SAMPLE_OF_LANE, i));
            }
            rows[channel][j] = interpolate(taps, places.across);
        }
    }
    UNROLL for (int channel = 0; channel < CHANNELS; channel++)
        pixel[channel] = finished(interpolate(rows[channel], places.down), bias);
}

INLINE VEC(s32) first_tap(VEC(f32) *fraction, VEC(s32) base, VEC(f32) place)
{
#if ON_CPU
    place = place > -FAR ? place : -FAR;
    place = place < FAR ? place : FAR;
    const VEC(f32) below = FLOOR(place);
    const VEC(s32) integer = CONVERT(s32, below);
#else
    place = fmin(fmax(place, -FAR), FAR);
    const VEC(s32) integer = CONVERT(s32, floor(place));
    const VEC(f32) below = CONVERT(f32, integer);
#endif
    *fraction = place - below;
    if (TAPS == 1)
        return integer + (base + 1) + (REINTERPRET(s32, *fraction - 0.5f) >> 31);
    return integer + (base - BEFORE);
}

// NaN counts as far to the left of the image, or above it.
INLINE Places places_at(VEC(s32) base_x, VEC(s32) base_y, VEC(f32) u, VEC(f32) v)
{
    Places places;
    places.x = first_tap(&places.across, base_x, u), places.y = first_tap(&places.down, base_y, v);
    return places;
}

// Negative in the lanes for which `sample_inside` will not do.
INLINE VEC(s32) room_around(Places places, Source source)
{
    const View view = source.view;
    const bool small = view.stride_y > 0 && view.stride_y * view.height <= INT_MAX;
    const VEC(s32) y = places.y - source.top;
    return places.x | y | ((small ? view.width - TAPS - SLACK : -1) - places.x) |
           (view.height - TAPS - y);
}

INLINE VEC(u32) offsets_of(Places places, Source source)
{
    return CONVERT(u32, places.y - source.top) * (uint)source.view.stride_y +
           CONVERT(u32, places.x) * (uint)PIXEL_BYTES;
}
