// Scores a template at each place. A work-item takes a vector of places in each of ROWS rows, which
// share every load, and the sums of the image alone.
//
// With EXACT (two u8 images) rows are summed in 32 bits and windows in the type WINDOW, so nothing is
// rounded before the last division, and methods that square come from Σ T·I, Σ I and Σ I².
// Otherwise sums are floats: ROWS is then 1, and differences are taken first, as they would cancel
// afterwards.
//
// Build options: T, EXACT, METHOD, WEIGHTS, WINDOW.

#include "features/clamped.h"
#include "features/match_score.h"

// x86 multiplies pairs of 16-bit numbers and adds them at once, so there a term is two pixels.
#if EXACT && HAS_AVX2 && METHOD > L1
#define PIXELS 2
#define PRODUCT(a, b) multiply_add_pairs(as_short16(a), as_short16(b))
#define WEIGHT(at) as_int(*(__global const short2_unaligned *)(at))
typedef short2 short2_unaligned __attribute__((aligned(2)));
#else
#define PIXELS 1
#define PRODUCT(a, b) ((a) * (b))
#define WEIGHT(at) (*(at))
#endif

INLINE VEC(TERM) term(VEC(TERM) pixel, VEC(TERM) weight)
{
#if METHOD == HAMMING
    VEC(u32) bits = (CONVERT(u32, CONVERT(s32, pixel) ^ CONVERT(s32, weight))) & 0xFFFF;
    bits -= bits >> 1 & 0x5555;
    bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
    bits = bits + (bits >> 4) & 0x0F0F;
    return CONVERT(TERM, bits + (bits >> 8) & 0xFF);
#elif METHOD == L1
    return pixel > weight ? pixel - weight : weight - pixel;
#elif !EXACT && (METHOD == L2 || METHOD == L2_NORM)
    return (pixel - weight) * (pixel - weight);
#else
    return PRODUCT(pixel, weight);
#endif
}

// A row of `weights` has one more, so that a pair can be read anywhere.
__kernel void match(VIEW_ARG(result), VIEW_ARG(image), __global const WEIGHTS *weights, int width,
                    int height, TOTAL template_sum, TOTAL template_squares)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int top = FIRST_ROW, pitch = width + 1;
    if (top >= dst.height)
        return;

#define PIXELS_AT(row, x) CONVERT(TERM, load_clamped(row, x, src.width))
    FOR_EACH_VECTOR(x, dst.width) {
        VEC(WINDOW) totals[ROWS] = {0}, sums[ROWS] = {0}, squares[ROWS] = {0};
        const VEC(TERM) level = !EXACT && METHOD == CCOEFF_NORM ? PIXELS_AT(ROW(T, src, top), x)
                                                                : SPLAT(TERM, 0);
        for (int y = 0; y < min(height + ROWS - 1, src.height - top); y++) {
            __global const T *row = ROW(T, src, top + y);
            __global const WEIGHTS *template_rows[ROWS];
            UNROLL for (int r = 0; r < ROWS; r++)
                template_rows[r] = weights + (long)clamp(y - r, 0, height - 1) * pitch;
            VEC(TERM) terms[ROWS] = {0}, row_sum = 0, row_squares = 0;

#define ADD_TAP(tap, loaded)                                                                      \
    {                                                                                             \
        const VEC(TERM) pixel = (loaded) - level;                                                 \
        row_sum += pixel, row_squares += PRODUCT(pixel, pixel);                                   \
        UNROLL for (int r = 0; r < ROWS; r++)                                                     \
            terms[r] += term(pixel, SPLAT(TERM, WEIGHT(template_rows[r] + (tap))));               \
    }
#define INSIDE(tap) CONVERT(TERM, LOAD_AT(T, row + x + (tap)))
            int tap = 0;
            const int inside = min(width, src.width - x - LANES + 1);
#if PIXELS == 2
            // Both halves of a lane can hold the sum of 128 pairs.
            for (; tap + 1 < min(inside, 256); tap += 2)
                ADD_TAP(tap, INSIDE(tap) | INSIDE(tap + 1) << 16)
            row_sum = PRODUCT(row_sum, SPLAT(s32, 0x10001));
#else
            for (; tap < inside; tap++)
                ADD_TAP(tap, INSIDE(tap))
#endif
            for (; tap < width; tap++)
                ADD_TAP(tap, PIXELS_AT(row, x + tap))

            UNROLL for (int r = 0; r < ROWS; r++)
                if (y >= r && y - r < height) {
                    totals[r] += CONVERT(WINDOW, terms[r]);
                    sums[r] += CONVERT(WINDOW, row_sum), squares[r] += CONVERT(WINDOW, row_squares);
                }
        }
        UNROLL for (int r = 0; r < ROWS; r++)
            if (top + r < dst.height)
                STORE(f32, ROW(f32, dst, top + r), x, dst.width,
                      score(CONVERT(TOTAL, totals[r]), CONVERT(TOTAL, sums[r]),
                            CONVERT(TOTAL, squares[r]), (TOTAL)width * height, template_sum,
                            template_squares));
    }
}
