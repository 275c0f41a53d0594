// Counts each channel's samples into bins. Samples of 8 and 16 bits go straight to the bin
// (sample − lowest) >> shift; those of 32 bits are placed between edges that the host made.
//
// Neighbouring samples tend to be equal, and increments of one counter wait for each other, so
// both schedules keep several copies of the table.
//
// Build options: T.

#include "statistics/keys.h"

// `edges` has the first key of each bin, and then the key after the last. `scale` is bins per
// value (if `by_value`) or per key, for a first guess.
#define BINNING_PARAMETERS int bins, int shift, __global const s64 *edges, float scale, int by_value
#define BINNING bins, shift, edges, scale, by_value

// The sample's bin, or `bins` if it is in none.
INLINE uint bin_of(T sample, BINNING_PARAMETERS)
{
#if BYTES(T) == 1
    return sample;
#elif BYTES(T) == 2
    return (uint)(sample - LOWEST(T)) >> shift;
#else
    const s64 key = KEY_OF(sample), first = edges[0];
    if (key < first || key >= edges[bins])
        return bins;
    float distance = (float)(key - first);
#if IS_FLOAT(T)
    if (by_value)
        distance = sample - as_float(first < 0 ? (int)-first | INT_MIN : (int)first);
#endif
    const float guess = distance * scale;
    int bin = guess < (float)bins ? (int)guess : bins - 1;
    while (key < edges[bin])
        bin--;
    while (key >= edges[bin + 1])
        bin++;
    return bin;
#endif
}

#if ON_CPU

// A multiple of every channel count, so that a place in the cycle keeps to one channel.
#define CYCLE 12

// A work-item takes a band of rows and has `copies` tables, each `pitch` long, which the host adds.
__kernel void count(__global u32 *counts, VIEW_ARG(image), int copies, int pitch,
                    BINNING_PARAMETERS)
{
    const View src = VIEW(image);
    const long band = get_global_id(0), bands = get_global_size(0);
    const int samples = src.width * src.channels;
    if (BYTES(T) == 1)
        copies = CYCLE, pitch = 256 + 16;
    __global u32 *own = counts + band * copies * pitch, *tables[CYCLE];
    for (int n = 0; n < copies * pitch; n++)
        own[n] = 0;
    UNROLL for (int n = 0; n < CYCLE; n++)
        tables[n] = own + n % copies * pitch;

    for (int y = band * src.height / bands, end = (band + 1) * src.height / bands; y < end; y++) {
        __global const T *row = ROW(T, src, y);
        int x = 0;
        for (; x + CYCLE <= samples; x += CYCLE, row += CYCLE) {
            PREFETCH_AHEAD(row, CYCLE);
            UNROLL for (int n = 0; n < CYCLE; n++)
                tables[n][bin_of(row[n], BINNING)]++;
        }
        for (int n = 0; x + n < samples; n++)
            own[n % copies * pitch + bin_of(row[n], BINNING)]++;
    }
}

#else

#include "statistics/pieces.h"

#define LOCAL_COUNTERS 8192
#define WORKER ((int)get_local_id(0))
#define WORKERS ((int)get_local_size(0))

// A group counts in local memory, with 2^`spread` copies of each counter side by side, and adds
// that to `counts`. A table too long for that is cut into slices, each with groups of its own.
__kernel void count(__global u32 *counts, VIEW_ARG(image), int spread, int slices,
                    BINNING_PARAMETERS)
{
    __local u32 table[LOCAL_COUNTERS];
    const View src = VIEW(image);
    const int samples = src.width * src.channels, copy = WORKER & ((1 << spread) - 1);
    const int first = (int)get_group_id(0) % slices * LOCAL_COUNTERS;
    const uint length = min(bins * src.channels - first, LOCAL_COUNTERS);
    for (int n = WORKER; n < length << spread; n += WORKERS)
        table[n] = 0;
    int starts[LANES];
    __local u32 *own[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        starts[lane] = channel_of(lane, WORKER, src.channels) * bins - first;
        own[lane] = table + (slices == 1 ? (starts[lane] << spread) + copy : 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Two rows at once, to have more loads under way.
    const int bands = (int)get_num_groups(0) / slices;
    for (int y = (int)get_group_id(0) / slices * 2; y < src.height; y += 2 * bands) {
        const int rows = min(src.height - y, 2);
        for (int x = WORKER * LANES; x < samples; x += WORKERS * LANES) {
            T values[2][LANES];
            UNROLL for (int r = 0; r < 2; r++)
                TO_LANES(T, values[r], LOAD(T, ROW(T, src, y + min(r, rows - 1)), x, samples));
            if (BYTES(T) < 4 && slices == 1 && rows == 2 && x + LANES <= samples) {
                UNROLL for (int r = 0; r < 2; r++)
                    UNROLL for (int lane = 0; lane < LANES; lane++)
                        atomic_inc(own[lane] + (bin_of(values[r][lane], BINNING) << spread));
                continue;
            }
            UNROLL for (int r = 0; r < 2; r++) {
                const int inside = r < rows ? samples - x : 0;
                UNROLL for (int lane = 0; lane < LANES; lane++) {
                    const uint bin = bin_of(values[r][lane], BINNING), place = starts[lane] + bin;
                    if (lane < inside && (BYTES(T) < 4 || bin < bins) &&
                        (BYTES(T) == 1 || place < length))
                        atomic_inc(table + (place << spread) + copy);
                }
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int place = WORKER; place < length; place += WORKERS) {
        u32 total = 0;
        for (int n = 0; n < 1 << spread; n++)
            total += table[(place << spread) + ((n + copy) & ((1 << spread) - 1))];
        if (total)
            atomic_add(counts + first + place, total);
    }
}

#endif
