// Blends a tile into what earlier tiles have left where they overlap it.
//
// A tile's weight is the product of a pixel's distances to its nearest edges across and down, so it
// fades out towards all four. Where the tiles agree, the result is exactly their value.
//
// Build options: T, CHANNELS, ALPHA.

// A tile is its left, top, right and bottom, from the seam's first pixel.
INLINE float weight(int4 tile, int x, int y)
{
    const int across = min(x + 1 - tile.s0, tile.s2 - x), down = min(y + 1 - tile.s1, tile.s3 - y);
    return (float)max(across, 0) * (float)max(down, 0);
}

// The new tile comes first among `tiles`. A sample that is `nodata` or NaN gives way to the other.
__kernel void blend_seam(VIEW_ARG(result), VIEW_ARG(earlier), VIEW_ARG(tile),
                         __global const int4 *tiles, int count, float nodata)
{
    const View dst = VIEW(result), under = VIEW(earlier), over = VIEW(tile);
    FOR_EACH_ROW(y, dst.height) FOR_EACH_PIXEL(x, dst.width) {
        const float own = weight(tiles[0], x, y);
        float total = own;
        for (int n = 1; n < count; n++)
            total += weight(tiles[n], x, y);
        const float share = own / total;
        __global const T *old = ROW(T, under, y) + x * CHANNELS, *new = ROW(T, over, y) + x * CHANNELS;
        const float cover = ALPHA ? share * new[CHANNELS - 1] + (1 - share) * old[CHANNELS - 1] : 0;
        const float colour_share = cover > 0 ? share * new[CHANNELS - 1] / cover : share;
        UNROLL for (int channel = 0; channel < CHANNELS; channel++) {
            const float from = old[channel], to = new[channel];
            const float mixed = from + (to - from) * (channel < CHANNELS - ALPHA ? colour_share : share);
            const bool keeps_old = from == to || to != to || to == nodata;
            const float value = keeps_old ? from : from != from || from == nodata ? to : mixed;
            // Rounding by a cast needs a positive number.
            ROW(T, dst, y)[x * CHANNELS + channel] =
                IS_FLOAT(T) ? (T)value : (T)((int)(value - LOWEST(T) + 0.5f) + LOWEST(T));
        }
    }
}
