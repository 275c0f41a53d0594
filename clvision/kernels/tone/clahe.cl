// Contrast-limited adaptive histogram equalization, with OpenCV's arithmetic. `count` makes a
// histogram for each tile and channel, `make_tables` clips and sums each into a look-up table, and
// `blend` mixes the tables of the four nearest tiles. All tables are `bins` long.
//
// Build options: T, CHANNELS.

#define WORKERS (ON_CPU ? 1 : 128)
#define WORKER ((int)get_local_id(0))
#define COUNT_LOCALLY (BYTES(T) == 1)

#if !ON_CPU
#define ADD_ONE(counter) atomic_inc(counter)
#else
#define ADD_ONE(counter) (*(counter))++
#endif

// Neighbours go to different copies of a local histogram, so as not to wait for each other.
#define COPIES 4

// A group takes one of `strips` parts of a tile. Tiles may reach over the edge, where the image is
// mirrored.
__kernel void count(__global u32 *histograms, VIEW_ARG(image), Border mirror, int tile_width,
                    int tile_height, int bins)
{
    const View src = VIEW(image);
    const int across = get_num_groups(0), strips = get_num_groups(2);
    const int left = get_group_id(0) * tile_width, top = get_group_id(1) * tile_height;
    const int right = left + tile_width, inside = clamp(src.width, left, right);
    __global u32 *own = histograms + (get_group_id(1) * across + get_group_id(0)) * CHANNELS * bins;
#if COUNT_LOCALLY
    __local u32 counters[CHANNELS * 256 * COPIES];
    for (int n = WORKER; n < CHANNELS * 256 * COPIES; n += WORKERS)
        counters[n] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#define COUNT(sample, channel, copy)                                                              \
    ADD_ONE(counters + ((channel) * 256 + (sample)) * COPIES + (copy))
#else
#define COUNT(sample, channel, copy) ADD_ONE(own + (channel) * bins + min((int)(sample), bins - 1))
#endif
    for (int y = top + get_group_id(2); y < top + tile_height; y += strips) {
        __global const T *row = BORDERED_ROW(T, src, y, mirror);
        int x = left + WORKER;
        for (; x + (COPIES - 1) * WORKERS < inside; x += COPIES * WORKERS)
            UNROLL for (int n = 0; n < COPIES; n++)
                UNROLL for (int c = 0; c < CHANNELS; c++)
                    COUNT(row[(long)(x + n * WORKERS) * CHANNELS + c], c, (WORKER + n) % COPIES);
        for (; x < right; x += WORKERS)
            UNROLL for (int c = 0; c < CHANNELS; c++)
                COUNT(row[border_index(x, src.width, mirror) * CHANNELS + c], c, WORKER % COPIES);
    }
#if COUNT_LOCALLY
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int n = WORKER; n < CHANNELS * 256; n += WORKERS) {
        u32 total = 0;
        UNROLL for (int copy = 0; copy < COPIES; copy++)
            total += counters[n * COPIES + copy];
        if (total)
            atomic_add(own + n / 256 * bins + min(n % 256, bins - 1), total);
    }
#endif
}

// A group takes a histogram, and each work-item a run of its bins. What is over `limit` is spread
// evenly over all bins, and the remainder over evenly spaced ones.
__kernel void make_tables(__global T *tables, __global const u32 *histograms, int bins, int limit,
                          int area)
{
    __local int kept[WORKERS];
    __global const u32 *counts = histograms + get_group_id(0) * bins;
    __global T *table = tables + get_group_id(0) * bins;
    const int run = (bins + WORKERS - 1) / WORKERS;
    const int first = WORKER * run, end = min(first + run, bins);
    int sum = 0;
    for (int bin = first; bin < end; bin++)
        sum += min((int)counts[bin], limit);
    kept[WORKER] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);

    int excess = area;
    sum = 0;
    for (int worker = 0; worker < WORKERS; worker++) {
        excess -= kept[worker];
        sum += worker < WORKER ? kept[worker] : 0;
    }
    const int each = excess / bins, rest = excess % bins, spacing = bins / max(rest, 1);
    const float scale = (float)(bins - 1) / (float)area;
    for (int bin = first; bin < end; bin++) {
        sum += min((int)counts[bin], limit);
        const int spread = each * (bin + 1) + min(bin / spacing + 1, rest);
        table[bin] = (T)min((int)rint((float)(sum + spread) * scale), bins - 1);
    }
}

INLINE VEC(f32) looked_up(__global const T *tables, VEC(s32) places)
{
    s32 at[LANES], values[LANES];
    TO_LANES(s32, at, places);
    UNROLL for (int lane = 0; lane < LANES; lane++)
        values[lane] = tables[(uint)at[lane]];
    return CONVERT(f32, FROM_LANES(s32, values));
}

__kernel void blend(VIEW_ARG(result), VIEW_ARG(image), __global const T *tables, int across,
                    int down, float per_column, float per_row, int bins)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int samples = src.width * CHANNELS, tile_size = CHANNELS * bins;
    const long row_size = across * tile_size;
    FOR_EACH_VECTOR(x, samples) {
        const VEC(s32) sample = x + LANE_NUMBERS, channels = sample % CHANNELS * bins;
        const VEC(f32) place = CONVERT(f32, sample / CHANNELS) * per_column - 0.5f;
        const VEC(f32) right_share = place - floor(place), left_share = 1.0f - right_share;
        const VEC(s32) tile = CONVERT(s32, floor(place)), first = 0, last = across - 1;
        const VEC(s32) lefts = CLAMP(s32, tile, first, last) * tile_size + channels;
        const VEC(s32) rights = CLAMP(s32, tile + 1, first, last) * tile_size + channels;
        FOR_EACH_ROW(y, src.height) {
            const float height = (float)y * per_row - 0.5f;
            const int row = height < 0.0f ? -1 : (int)height;
            const float lower_share = height - (float)row;
            __global const T *upper = tables + clamp(row, 0, down - 1) * row_size;
            __global const T *lower = tables + clamp(row + 1, 0, down - 1) * row_size;
            const VEC(s32) values =
                MIN(s32, CONVERT(s32, LOAD(T, ROW(T, src, y), x, samples)), SPLAT(s32, bins - 1));
            const VEC(s32) left = lefts + values, right = rights + values;
            const VEC(f32) above =
                looked_up(upper, left) * left_share + looked_up(upper, right) * right_share;
            const VEC(f32) below =
                looked_up(lower, left) * left_share + looked_up(lower, right) * right_share;
            const VEC(f32) mixed = above * (1.0f - lower_share) + below * lower_share;
            // Adding 2^23 rounds to an integer, halves to even.
            STORE(T, ROW(T, dst, y), x, samples,
                  CONVERT(T, CONVERT(s32, mixed + 0x1p23f - 0x1p23f)));
        }
    }
}
