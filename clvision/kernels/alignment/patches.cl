// Compares small squares of a reference with where a transform puts them in another image.
//
// A work-item smooths both squares. With v = (reference, its gradient across, its gradient down,
// image), it gives the 4×4 covariance of v, less what a plane through the square explains. From that
// the host knows how far the square is off, whatever the brightness and the contrast.
//
// Build options: REFERENCE and IMAGE (their types), SIDE (a multiple of LANES).

// Smoothing takes two pixels from each edge, and the gradient one more.
#define INNER (SIDE - 6)

typedef struct {
    int left, top;      // of the square in the reference
    int base_x, base_y; // a pixel of the image, near where that corner lands
    float x, y;         // where it lands, from the base
    float across_x, across_y, down_x, down_y;
} Patch;

INLINE VEC(f32) binomial(const float *at, int step)
{
#define TAP(n) FROM_LANES(f32, at + (n) * step)
    return (TAP(0) + TAP(4)) + 4.0f * (TAP(1) + TAP(3)) + 6.0f * TAP(2);
}

// In place, and so each value moves two pixels up and to the left.
INLINE void smooth(float *square)
{
    for (int n = 0; n < (SIDE - 4) * SIDE; n += LANES)
        TO_LANES(f32, square + n, binomial(square + n, SIDE));
    for (int n = 0; n < (SIDE - 4) * SIDE; n += LANES)
        TO_LANES(f32, square + n, binomial(square + n, 1));
}

// The host has seen to it that the places are inside.
INLINE VEC(f32) bilinear(__global const IMAGE *base, long stride, VEC(f32) x, VEC(f32) y)
{
    const VEC(s32) left = CONVERT(s32, x), top = CONVERT(s32, y);
    int lefts[LANES], tops[LANES];
    IMAGE taps[4][LANES];
    TO_LANES(s32, lefts, left), TO_LANES(s32, tops, top);
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        __global const IMAGE *at = base + tops[lane] * stride + lefts[lane];
        taps[0][lane] = at[0], taps[1][lane] = at[1];
        taps[2][lane] = at[stride], taps[3][lane] = at[stride + 1];
    }
    VEC(f32) values[4];
    UNROLL for (int n = 0; n < 4; n++)
        values[n] = CONVERT(f32, FROM_LANES(IMAGE, taps[n]));
    const VEC(f32) across = x - CONVERT(f32, left);
    const VEC(f32) above = values[0] + (values[1] - values[0]) * across;
    const VEC(f32) below = values[2] + (values[3] - values[2]) * across;
    return above + (below - above) * (y - CONVERT(f32, top));
}

// The gains bring each image's values near to 1, so that their squares fit a float.
__kernel void compare_patches(__global float4 *covariances, __global const Patch *patches, int count,
                              VIEW_ARG(reference), VIEW_ARG(image), float reference_gain,
                              float image_gain)
{
    const int number = get_global_id(0);
    if (number >= count)
        return;
    const View fixed = VIEW(reference), moving = VIEW(image);
    const Patch patch = patches[number];
    __global const IMAGE *base = ROW(IMAGE, moving, patch.base_y) + patch.base_x;
    float wanted[SIDE * SIDE], seen[SIDE * SIDE];
    for (int y = 0; y < SIDE; y++) {
        __global const REFERENCE *row = ROW(REFERENCE, fixed, patch.top + y) + patch.left;
        const float start_x = patch.x + patch.down_x * y, start_y = patch.y + patch.down_y * y;
        for (int x = 0; x < SIDE; x += LANES) {
            const VEC(f32) columns = CONVERT(f32, x + LANE_NUMBERS);
            const VEC(f32) there = bilinear(base, moving.stride_y / BYTES(IMAGE),
                                            start_x + patch.across_x * columns,
                                            start_y + patch.across_y * columns);
            const VEC(f32) here = CONVERT(f32, LOAD_AT(REFERENCE, row + x));
            TO_LANES(f32, wanted + y * SIDE + x, here * reference_gain);
            TO_LANES(f32, seen + y * SIDE + x, there * image_gain);
        }
    }
    smooth(wanted);
    smooth(seen);

    const int middle = (SIDE / 2 - 2) * (SIDE + 1);
    const float4 level = (float4)(wanted[middle], 0, 0, seen[middle]);
    float4 products[4] = {0}, sum = 0, across = 0, down = 0;
    for (int y = 0; y < INNER; y++)
        for (int x = 0; x < INNER; x++) {
            const int at = (y + 1) * SIDE + x + 1;
            const float4 v = (float4)(wanted[at], 0.5f * (wanted[at + 1] - wanted[at - 1]),
                                      0.5f * (wanted[at + SIDE] - wanted[at - SIDE]), seen[at]) - level;
            products[0] += v * v.x, products[1] += v * v.y;
            products[2] += v * v.z, products[3] += v * v.w;
            sum += v;
            across += v * (x - (INNER - 1) * 0.5f), down += v * (y - (INNER - 1) * 0.5f);
        }

    const float pixels = INNER * INNER, ramp = pixels * (pixels - 1) / 12;
#define COVARIANCES(n) (products[0x##n] - sum * (sum.s##n / pixels) \
                        - (across * across.s##n + down * down.s##n) / ramp)
    covariances += 4 * number;
    covariances[0] = COVARIANCES(0), covariances[1] = COVARIANCES(1);
    covariances[2] = COVARIANCES(2), covariances[3] = COVARIANCES(3);
}
