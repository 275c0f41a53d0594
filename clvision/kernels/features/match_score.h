// From the sums under a template to its score by METHOD. With EXACT they are integers.

#define HAMMING 0
#define L1 1
#define L2 2
#define L2_NORM 3
#define CCORR 4
#define CCORR_NORM 5
#define CCOEFF_NORM 6

#if EXACT
#define TERM s32
#define TOTAL s64
#else
#define TERM f32
#define TOTAL f32
#endif

// `sum` and `squares` are the window's, and those named `template_` the template's.
INLINE VEC(f32) score(VEC(TOTAL) total, VEC(TOTAL) sum, VEC(TOTAL) squares, TOTAL area,
                      TOTAL template_sum, TOTAL template_squares)
{
    if (EXACT && (METHOD == L2 || METHOD == L2_NORM))
        total = squares - (total + total) + template_squares;
    if (METHOD == CCOEFF_NORM) {
        total = total * area - sum * template_sum;
        squares = squares * area - sum * sum;
        template_squares = template_squares * area - template_sum * template_sum;
    }
    const VEC(f32) value = CONVERT(f32, total);
    if (METHOD != L2_NORM && METHOD != CCORR_NORM && METHOD != CCOEFF_NORM)
        return value / (float)area;
    const VEC(f32) energy = CONVERT(f32, squares), zero = SPLAT(f32, 0), one = SPLAT(f32, 1);
    const VEC(f32) norm = sqrt(energy < zero ? zero : energy) * sqrt((float)template_squares);
    if (METHOD == L2_NORM)
        return value == zero ? zero : value / norm;
    const VEC(f32) ratio = norm == zero ? zero : value / norm;
    return ratio > one ? one : ratio < -one ? -one : ratio;
}
