// The median of bytes under a box, on a CPU, in a time that does not depend on the box (Perreault
// and Hébert). Each column has a histogram that slides down, and the window's is their sliding sum.
//
// The histograms are cumulative: entry v counts the samples up to v. The median is then the number
// of entries that do not exceed its rank, and all is whole vectors of T, without a branch.

#define VECTORS (256 / LANES)

// A work-item takes every so many strips of one channel, and has a row of `scratch` for their
// columns. `steps` is 255 zeros and 256 ones, so any sample's own histogram is a stretch of it.
__kernel void median_histogram(VIEW_ARG(result), VIEW_ARG(image), Border border, VIEW_ARG(scratch),
                               __global const T *steps, int width, int height, int left, int top,
                               int strip)
{
    const View dst = VIEW(result), src = VIEW(image);
    __global T *columns = ROW(T, VIEW(scratch), (int)get_global_id(0));
    const int channels = src.channels, strips = (src.width + strip - 1) / strip;
    const VEC(T) rank = SPLAT(T, width * height / 2);

#define ENTRIES(histogram, n) LOAD_AT(T, (histogram) + (n) * LANES)
#define OF_SAMPLE(row, x)                                                                         \
    (steps + 255 - BORDERED_SAMPLE(u8, row, first + (x) - left, channel, src.width, channels, border))

    for (int job = get_global_id(0); job < strips * channels; job += get_global_size(0)) {
        const int channel = job % channels, first = job / channels * strip;
        const int count = min(strip, src.width - first) + width - 1;
        for (int n = 0; n < count * VECTORS; n++)
            STORE_AT(T, columns + n * LANES, SPLAT(T, 0));
        for (int y = -1; y < height - 1; y++) {
            __global const u8 *row = BORDERED_ROW(u8, src, y - top, border);
            for (int x = 0; x < count; x++) {
                __global const T *own = OF_SAMPLE(row, x);
                __global T *column = columns + 256 * x;
                UNROLL for (int n = 0; n < VECTORS; n++)
                    STORE_AT(T, column + n * LANES, ENTRIES(column, n) + ENTRIES(own, n));
            }
        }

        for (int y = 0; y < src.height; y++) {
            __global const u8 *old_row = BORDERED_ROW(u8, src, y - 1 - top, border);
            __global const u8 *new_row = BORDERED_ROW(u8, src, y + height - 1 - top, border);
            __global u8 *out = ROW(u8, dst, y) + first * channels + channel;
            VEC(T) window[VECTORS];
            UNROLL for (int n = 0; n < VECTORS; n++)
                window[n] = 0;
            for (int x = 0; x < count; x++) {
                __global const T *leaving = OF_SAMPLE(old_row, x), *entering = OF_SAMPLE(new_row, x);
                __global T *column = columns + 256 * x;
                UNROLL for (int n = 0; n < VECTORS; n++) {
                    const VEC(T) moved = ENTRIES(column, n) + ENTRIES(entering, n) - ENTRIES(leaving, n);
                    STORE_AT(T, column + n * LANES, moved);
                    window[n] += moved;
                }
                if (x < width - 1)
                    continue;
                VEC(T) below = 0;
                UNROLL for (int n = 0; n < VECTORS; n++) {
                    below -= REINTERPRET(T, window[n] <= rank);
                    window[n] -= ENTRIES(column - 256 * (width - 1), n);
                }
                T median = 0;
                UNROLL for (int lane = 0; lane < LANES; lane++)
                    median += below[lane];
                out[(x - width + 1) * channels] = median;
            }
        }
    }
}
