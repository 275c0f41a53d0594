// A line is a row's worth of column sums, with room at both ends for what lies outside the image.

// Fills `before` and `after` pixels. `outside` has each channel's sum for a constant column.
INLINE void extend_line(__global SUM *line, int width, int channels, int before, int after,
                        Border border, const SUM *outside)
{
    for (int side = 0; side < 2; side++) {
        const int first = side ? width : -before, count = side ? after : before;
        __global SUM *to = line + first * channels;
        // One pixel, repeated: once a few vectors hold it, they are copied.
        const bool repeats = border.s0 == BORDER_REPLICATE || border.s0 == BORDER_CONSTANT;
        const int singly = repeats && count > 2 * LANES ? LANES : count;
        for (int n = 0; n < singly; n++) {
            const int x = border_index(first + n, width, border);
            for (int channel = 0; channel < channels; channel++)
                to[n * channels + channel] =
                    x == OUTSIDE ? outside[channel] : line[x * channels + channel];
        }
        for (int n = singly; n < count; n += LANES)
            for (int part = 0; part < channels; part++)
                STORE_AT(SUM, to + min(n, count - LANES) * channels + part * LANES,
                         LOAD_AT(SUM, to + part * LANES));
    }
}
