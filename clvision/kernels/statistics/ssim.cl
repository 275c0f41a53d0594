// Structural similarity of each 7×7 window that lies inside two images; the result is 6 pixels
// narrower and shorter. Windows with NaN or an infinity give NaN.
//
// Sums of squares would cancel in single precision, so each row of a window is summed about its
// own mean, and the rows are then combined about the window's. What is tracked beside the
// covariance is the variance of a − b, so that equal images give exactly 1.
//
// Build options: T, VOLUME (for windows that are as deep, in views whose frames are slices).

#define SIDE 7

typedef struct {
    VEC(f32) mean_a, mean_b;
    VEC(f32) products, differences; // sums of a′b′ and (a′ − b′)², where ′ is less the mean
} Moments;

INLINE Moments moments_of(const VEC(f32) *a, const VEC(f32) *b)
{
    VEC(f32) sum_a = 0.0f, sum_b = 0.0f;
    UNROLL for (int n = 0; n < SIDE; n++)
        sum_a += a[n], sum_b += b[n];
    Moments moments = {sum_a * (1.0f / SIDE), sum_b * (1.0f / SIDE), SPLAT(f32, 0), SPLAT(f32, 0)};
    UNROLL for (int n = 0; n < SIDE; n++) {
        const VEC(f32) off_a = a[n] - moments.mean_a, off_b = b[n] - moments.mean_b;
        moments.products += off_a * off_b;
        moments.differences += (off_a - off_b) * (off_a - off_b);
    }
    return moments;
}

// The seven taps from sample x, in units of the range.
INLINE void load_taps(VEC(f32) *taps, View src, int x, int y, float unit)
{
    const int samples = src.width * src.channels;
    __global const T *row = ROW(T, src, y);
    T span[(SIDE - 1) * 4 + LANES];
    const int length = (SIDE - 1) * src.channels + LANES;
    if (LIKELY(x + length <= samples)) {
        UNROLL for (int n = 0; n < SIDE; n++)
            taps[n] = CONVERT(f32, LOAD_AT(T, row + x + n * src.channels)) * unit;
    } else {
#if ON_CPU
        JOIN(gather_, T)(span, length, row, x, src.width, src.channels, (Border)0);
        UNROLL for (int n = 0; n < SIDE; n++)
            taps[n] = CONVERT(f32, FROM_LANES(T, span + n * src.channels)) * unit;
#else
        UNROLL for (int n = 0; n < SIDE; n++) {
            UNROLL for (int lane = 0; lane < LANES; lane++)
                span[lane] = row[min(x + n * src.channels + lane, samples - 1)];
            taps[n] = CONVERT(f32, FROM_LANES(T, span)) * unit;
        }
#endif
    }
}

// Of SIDE parts of `count` samples each.
INLINE Moments combined(const Moments *parts, float count)
{
    VEC(f32) means_a[SIDE], means_b[SIDE];
    UNROLL for (int n = 0; n < SIDE; n++)
        means_a[n] = parts[n].mean_a, means_b[n] = parts[n].mean_b;
    Moments all = moments_of(means_a, means_b);
    all.products *= count, all.differences *= count;
    UNROLL for (int n = 0; n < SIDE; n++)
        all.products += parts[n].products, all.differences += parts[n].differences;
    return all;
}

INLINE Moments moments_at(View a, View b, int x, int y, float unit)
{
    VEC(f32) taps_a[SIDE], taps_b[SIDE];
    load_taps(taps_a, a, x, y, unit);
    load_taps(taps_b, b, x, y, unit);
    return moments_of(taps_a, taps_b);
}

// Of the windows' row y, through all their slices.
INLINE Moments row_moments(View a, View b, int x, int y, int front, float unit)
{
#if VOLUME
    Moments slices[SIDE];
    for (int z = 0; z < SIDE; z++)
        slices[z] = moments_at(frame_of(a, front + z), frame_of(b, front + z), x, y, unit);
    return combined(slices, SIDE);
#else
    return moments_at(a, b, x, y, unit);
#endif
}

INLINE VEC(f32) similarity(const Moments *rows)
{
    const float in_row = VOLUME ? SIDE * SIDE : SIDE, sample = 1.0f / (in_row * SIDE - 1);
    const Moments all = combined(rows, in_row);
    const VEC(f32) apart = all.mean_a - all.mean_b;
    const VEC(f32) light = 2.0f * all.mean_a * all.mean_b + 0.0001f;
    const VEC(f32) structure = 2.0f * sample * all.products + 0.0009f;
    return light / (light + apart * apart) * (structure / (structure + sample * all.differences));
}

__kernel void ssim(VIEW_ARG(result), VIEW_ARG(first), VIEW_ARG(second), float unit)
{
    const View all = VIEW(result), a = VIEW(first), b = VIEW(second);
    const int z = (int)get_global_id(1) % all.frames, top = (int)get_global_id(1) / all.frames * ROWS;
    const View dst = frame_of(all, z);
    const int samples = dst.width * dst.channels;
    if (top >= dst.height)
        return;
    FOR_EACH_VECTOR(x, samples) {
        Moments rows[SIDE] = {0};
        for (int y = top; y < min(top + ROWS, dst.height) + SIDE - 1; y++) {
            UNROLL for (int r = 1; r < SIDE; r++)
                rows[r - 1] = rows[r];
            rows[SIDE - 1] = row_moments(a, b, x, y, z, unit);
            if (y >= top + SIDE - 1)
                STORE(f32, ROW(f32, dst, y - (SIDE - 1)), x, samples, similarity(rows));
        }
    }
}
