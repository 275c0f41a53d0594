// A bar chart on white. `heights` has a bar for each channel and column. One channel is drawn in
// grey; more are red, green, blue and yellow inks, which darken where they overlap.

__kernel void bars(VIEW_ARG(result), __global const int *heights, int channels)
{
    const View dst = VIEW(result);
    FOR_EACH_ROW(y, dst.height) FOR_EACH_PIXEL(x, dst.width) {
        int3 colour = 255;
        for (int c = 0; c < channels; c++) {
            const int3 ink = channels == 1 ? (int3)(70, 70, 70)
                             : c == 0      ? (int3)(250, 110, 110)
                             : c == 1      ? (int3)(110, 230, 110)
                             : c == 2      ? (int3)(110, 140, 255)
                                           : (int3)(240, 220, 110);
            if (dst.height - y <= heights[c * dst.width + x])
                colour = colour * ink / 255;
        }
        SAMPLE(u8, dst, x, y, 0) = colour.x;
        SAMPLE(u8, dst, x, y, 1) = colour.y;
        SAMPLE(u8, dst, x, y, 2) = colour.z;
    }
}
