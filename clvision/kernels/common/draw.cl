// An 8-bit RGB picture of any image, and lines on it. These read every type in one build; only
// plain bytes, the usual case, have a shorter way.

INLINE float sample_of(View view, int x, int y, int channel, int bytes, int is_signed, int is_float)
{
    if (is_float)
        return SAMPLE(float, view, x, y, channel);
    if (bytes == 1)
        return SAMPLE(uchar, view, x, y, channel);
    if (bytes == 2)
        return is_signed ? SAMPLE(short, view, x, y, channel) : SAMPLE(ushort, view, x, y, channel);
    return is_signed ? (float)SAMPLE(int, view, x, y, channel)
                     : (float)SAMPLE(uint, view, x, y, channel);
}

#define TYPE_PARAMETERS int bytes, int is_signed, int is_float
#define SAMPLE_OF(view, x, y, channel) sample_of(view, x, y, channel, bytes, is_signed, is_float)

// Each row's lowest and highest finite colour sample.
__kernel void row_ranges(__global float *ranges, VIEW_ARG(image), TYPE_PARAMETERS, int colours)
{
    const View src = VIEW(image);
    FOR_EACH_ROW(y, src.height) {
        float low = INFINITY, high = -INFINITY;
        for (int x = 0; x < src.width; x++)
            for (int channel = 0; channel < colours; channel++) {
                const float value = SAMPLE_OF(src, x, y, channel);
                if (value - value == 0) {
                    low = value < low ? value : low;
                    high = value > high ? value : high;
                }
            }
        ranges[2 * y] = low;
        ranges[2 * y + 1] = high;
    }
}

INLINE float unit(float value) { return value > 0 ? (value < 1 ? value : 1) : 0; }

__kernel void to_rgb(VIEW_ARG(result), VIEW_ARG(image), TYPE_PARAMETERS, int colours, float black,
                     float scale, float opaque)
{
    const View dst = VIEW(result), src = VIEW(image);
    const bool as_it_is = bytes == 1 && colours == src.channels && black == 0 && scale == 1.0f / 255;
    FOR_EACH_ROW(y, dst.height) FOR_EACH_PIXEL(x, dst.width) {
        if (as_it_is) {
            for (int channel = 0; channel < 3; channel++)
                SAMPLE(uchar, dst, x, y, channel) = SAMPLE(uchar, src, x, y, colours < 3 ? 0 : channel);
            continue;
        }
        const float cover = colours < src.channels ? unit(SAMPLE_OF(src, x, y, colours) / opaque) : 1;
        for (int channel = 0; channel < 3; channel++) {
            const float value = SAMPLE_OF(src, x, y, colours < 3 ? 0 : channel);
            const float shade = unit(value * scale - black * scale) * cover + (1 - cover);
            SAMPLE(uchar, dst, x, y, channel) = (uchar)(255 * shade + 0.5f);
        }
    }
}

// A work-item draws one line (x0, y0, x1, y1) with a square pen. Where lines meet they write the
// same colour, so their order does not matter.
__kernel void draw_lines(VIEW_ARG(canvas), __global const int *lines, int count, int pen, int rgb)
{
    const View dst = VIEW(canvas);
    if (get_global_id(0) >= count)
        return;
    const int4 ends = vload4(get_global_id(0), lines);
    const bool steep = abs_diff(ends.s1, ends.s3) > abs_diff(ends.s0, ends.s2);
    int4 line = steep ? ends.s1032 : ends;
    if (line.s0 > line.s2)
        line = line.s2301;
    const long run = max(line.s2 - line.s0, 1), rise = line.s3 - line.s1;
    const int last = min(line.s2, (steep ? dst.height : dst.width) + pen);

    for (int along = max(line.s0, -pen); along <= last; along++) {
        const int moved = (2 * (along - line.s0) * (rise < 0 ? -rise : rise) + run) / (2 * run);
        const int across = line.s1 + (rise < 0 ? -moved : moved);
        const int left = (steep ? across : along) - pen / 2, top = (steep ? along : across) - pen / 2;
        for (int y = max(top, 0); y < min(top + pen, dst.height); y++)
            for (int x = max(left, 0); x < min(left + pen, dst.width); x++)
                for (int channel = 0; channel < 3; channel++)
                    SAMPLE(uchar, dst, x, y, channel) = rgb >> (16 - 8 * channel);
    }
}
