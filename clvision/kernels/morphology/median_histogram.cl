// The median of bytes under a box, on a CPU, in a time that does not depend on the box (Perreault
// and Hébert). Each column has a histogram that slides down, and the window's is their sliding sum.
//
// A coarse histogram counts a sample's high four bits and one of 16 fine ones its low four, so each
// is one vector of T. Only the fine one that holds the median is brought up to date. All are
// cumulative: the median's bin is the number of entries that do not exceed its rank.
//
// Build options: T.

#define BINS 16
#define AT(table, x) LOAD_AT(T, (table) + (x) * BINS)

// A table has a histogram for each column: the coarse ones, then each bin's fine ones.
#define FINE(tables, bin, columns) ((tables) + (1 + (bin)) * (columns) * BINS)

INLINE void count_sample(__global T *column, int columns, const VEC(T) *steps, uint sample, int sign)
{
    __global T *fine = FINE(column, sample / BINS, columns);
    STORE_AT(T, column, AT(column, 0) + (T)sign * steps[sample / BINS]);
    STORE_AT(T, fine, AT(fine, 0) + (T)sign * steps[sample % BINS]);
}

// Adds (`sign` 1) or takes away (-1) the samples of row y from `first` on, one to each column.
INLINE void count_row(__global T *tables, int columns, const VEC(T) *steps, View src, Border border,
                      int first, int y, int channel, int sign)
{
    __global const u8 *row = BORDERED_ROW(u8, src, y, border);
    if (row && first >= 0 && first + columns <= src.width) {
        row += first * src.channels + channel;
        for (int x = 0; x < columns; x++)
            count_sample(tables + x * BINS, columns, steps, row[x * src.channels], sign);
    } else {
        for (int x = 0; x < columns; x++) {
            const u8 sample =
                BORDERED_SAMPLE(u8, row, first + x, channel, src.width, src.channels, border);
            count_sample(tables + x * BINS, columns, steps, sample, sign);
        }
    }
}

INLINE VEC(T) sum_of(__global const T *table, int first, int count)
{
    VEC(T) sum = 0;
    for (int x = first; x < first + count; x++)
        sum += AT(table, x);
    return sum;
}

INLINE int bin_of(VEC(T) histogram, T rank)
{
    const ulong2 flags = as_ulong2(CONVERT(s8, histogram <= rank));
    return (popcount(flags.x) + popcount(flags.y)) / 8;
}

INLINE void slide_along(__global u8 *out, int step, __global const T *tables, int columns, int width,
                        T rank)
{
    VEC(T) coarse = sum_of(tables, 0, width - 1), fines[BINS];
    int fine_at[BINS];
    for (int bin = 0; bin < BINS; bin++)
        fine_at[bin] = -width;
    T up_to[1 + BINS] = {0};

    for (int x = 0; x + width <= columns; x++) {
        coarse += AT(tables, x + width - 1);
        const int bin = bin_of(coarse, rank);
        TO_LANES(T, up_to + 1, coarse);
        coarse -= AT(tables, x);

        __global const T *table = FINE(tables, bin, columns);
        VEC(T) fine;
        if (LIKELY(x && fine_at[bin] == x - 1)) {
            fine = fines[bin] + AT(table, x + width - 1) - AT(table, x - 1);
        } else if (2 * (x - fine_at[bin]) < width) {
            fine = fines[bin];
            for (int passed = fine_at[bin]; passed < x; passed++)
                fine += AT(table, passed + width) - AT(table, passed);
        } else {
            fine = sum_of(table, x, width);
        }
        fines[bin] = fine, fine_at[bin] = x;
        out[x * step] = bin * BINS + bin_of(fine, rank - up_to[bin]);
    }
}

// A work-item takes every so many strips of one channel, and has a row of `scratch` for the tables.
__kernel void median_histogram(VIEW_ARG(result), VIEW_ARG(image), Border border, VIEW_ARG(scratch),
                               int width, int height, int left, int top, int strip)
{
    const View dst = VIEW(result), src = VIEW(image);
    __global T *tables = ROW(T, VIEW(scratch), (int)get_global_id(0));
    const int channels = src.channels, strips = (src.width + strip - 1) / strip;
    VEC(T) steps[BINS]; // the histogram of one sample in each bin: ones from there on
    for (int bin = 0; bin < BINS; bin++)
        steps[bin] = CONVERT(T, (LANE_NUMBERS + BINS - bin) >> 4);

    for (int job = get_global_id(0); job < strips * channels; job += get_global_size(0)) {
        const int channel = job % channels, x = job / channels * strip;
        const int columns = min(strip, src.width - x) + width - 1;
        for (int n = 0; n < (1 + BINS) * columns; n++)
            STORE_AT(T, tables + n * BINS, SPLAT(T, 0));
        for (int y = 1 - height; y < src.height; y++) {
            count_row(tables, columns, steps, src, border, x - left, y + height - 1 - top, channel, 1);
            if (y < 0)
                continue;
            slide_along(ROW(u8, dst, y) + x * channels + channel, channels, tables, columns, width,
                        width * height / 2);
            count_row(tables, columns, steps, src, border, x - left, y - top, channel, -1);
        }
    }
}
