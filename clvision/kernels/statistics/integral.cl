// The integral image, in bands of rows that do not wait for each other. `band_sums` adds up each
// column within each band, and `sums_above` turns those into the sums of everything above the band.
// `integrate` then goes on down each column and adds along each row.
//
// SUM is u32 where the host can tell from the columns' totals whether the sums
// fit. Otherwise it is s64, and a sum that OUT cannot hold sets `overflow`.

#include "statistics/running_sums.h"
#include "lib/planes.h"
#define S T
#include "lib/planes.inc"
#if BYTES(T) < 4 || IS_FLOAT(OUT) || IS_SIGNED(T) != IS_SIGNED(OUT)
#define S OUT
#include "lib/planes.inc"
#endif

// In `bands`, each channel of a band is a row of its own.
#define BAND_ROW(bands, band, channel) ROW(SUM, bands, (band) * CHANNELS + (channel))

__kernel void band_sums(VIEW_ARG(sums), VIEW_ARG(image), int band_height)
{
    const View bands = VIEW(sums), src = VIEW(image);
    const int band = get_global_id(1), top = band * band_height;
    const int bottom = min(top + band_height, src.height);
    // A CPU reads a few rows side by side, and comes back for more.
    for (int first = top; first < bottom; first += STEP_ROWS) {
        FOR_EACH_VECTOR(x, src.width) {
            VEC(SUM) sums[CHANNELS];
            UNROLL for (int c = 0; c < CHANNELS; c++)
                sums[c] = first == top ? SPLAT(SUM, 0) : LOAD(SUM, BAND_ROW(bands, band, c), x, bands.width);
            UNROLL for (int r = 0; r < STEP_ROWS; r++) {
                if (first + r < bottom) {
                    VEC(T) planes[4];
                    LOAD_PLANES(T, planes, CHANNELS, ROW(T, src, first + r), x, src.width);
                    UNROLL for (int c = 0; c < CHANNELS; c++)
                        sums[c] += CONVERT(SUM, planes[c]);
                }
            }
            UNROLL for (int c = 0; c < CHANNELS; c++)
                STORE(SUM, BAND_ROW(bands, band, c), x, bands.width, sums[c]);
        }
    }
}

#define AT_ONCE (ON_CPU ? 1 : 16)

__kernel void sums_above(VIEW_ARG(sums), __global s64 *totals)
{
    const View bands = VIEW(sums);
    const int channel = get_global_id(1), count = bands.height / CHANNELS;
    if (channel >= CHANNELS)
        return;
    FOR_EACH_PIXEL(x, bands.width) {
        s64 total = 0;
        for (int first = 0; first < count; first += AT_ONCE) {
            SUM own[AT_ONCE];
            UNROLL for (int n = 0; n < AT_ONCE; n++)
                own[n] = first + n < count ? BAND_ROW(bands, first + n, channel)[x] : 0;
            UNROLL for (int n = 0; n < AT_ONCE; n++) {
                if (first + n < count)
                    BAND_ROW(bands, first + n, channel)[x] = (SUM)total;
                total += own[n];
            }
        }
        totals[(long)channel * bands.width + x] = total;
    }
}

INLINE void store_sums(View dst, int x, int y, const VEC(SUM) *sums, __global int *overflow)
{
    VEC(OUT) planes[4];
    UNROLL for (int c = 0; c < CHANNELS; c++) {
        planes[c] = CONVERT(OUT, sums[c]);
#if BYTES(SUM) == 8 && !IS_FLOAT(OUT)
        if (any(CONVERT(SUM, planes[c]) != sums[c]))
            atomic_or(overflow, 1);
#endif
    }
    STORE_PLANES(OUT, ROW(OUT, dst, y), x, dst.width, planes, CHANNELS);
}

#if ON_CPU

// A work-item has a band, and keeps the columns' sums so far in the band's row of `sums`.
__kernel void integrate(VIEW_ARG(result), VIEW_ARG(image), VIEW_ARG(sums), int band_height,
                        __global int *overflow)
{
    const View dst = VIEW(result), src = VIEW(image), bands = VIEW(sums);
    const int band = get_global_id(0), top = band * band_height;
    for (int y = top; y < min(top + band_height, src.height); y++) {
        VEC(SUM) before[CHANNELS];
        UNROLL for (int c = 0; c < CHANNELS; c++)
            before[c] = 0;
        FOR_EACH_VECTOR(x, src.width) {
            VEC(T) planes[4];
            VEC(SUM) sums[CHANNELS];
            LOAD_PLANES(T, planes, CHANNELS, ROW(T, src, y), x, src.width);
            UNROLL for (int c = 0; c < CHANNELS; c++) {
                __global SUM *kept = BAND_ROW(bands, band, c) + x;
                const VEC(SUM) columns = LOAD_AT(SUM, kept) + CONVERT(SUM, planes[c]);
                const VEC(SUM) running = running_sums(columns);
                STORE_AT(SUM, kept, columns);
                sums[c] = before[c] + running;
                before[c] += running.s7;
            }
            store_sums(dst, x, y, sums, overflow);
        }
    }
}

#else

#define GROUP 128
#define LINES (STEP_ROWS * CHANNELS)
#define RUN 16
#define RUNS (GROUP / RUN)
#define SKEWED(worker) ((worker) + (worker) / RUN)

// A group has a band of STEP_ROWS rows, and crosses it in strides of a vector for each work-item.
// A line is one channel of one row. Each work-item's share of each line goes into local memory,
// where runs of them are summed, and then the runs' totals.
__kernel void integrate(VIEW_ARG(result), VIEW_ARG(image), VIEW_ARG(sums), int band_height,
                        __global int *overflow)
{
    __local SUM shares[LINES][SKEWED(GROUP)], runs[LINES][RUNS + 1];
    const View dst = VIEW(result), src = VIEW(image), bands = VIEW(sums);
    const int worker = get_local_id(0), band = get_group_id(0), top = band * STEP_ROWS;
    SUM before = 0;
    for (int left = 0; left < src.width; left += GROUP * LANES) {
        const int x = left + worker * LANES;
        const bool inside = x < src.width;
        VEC(T) pixels[STEP_ROWS][4];
        VEC(SUM) columns[CHANNELS];
        UNROLL for (int r = 0; r < STEP_ROWS; r++) {
            __global const T *row = ROW(T, src, min(top + r, src.height - 1));
            LOAD_PLANES(T, pixels[r], CHANNELS, row, inside ? x : 0, src.width);
        }
        UNROLL for (int c = 0; c < CHANNELS; c++) {
            columns[c] = LOAD(SUM, BAND_ROW(bands, band, c), inside ? x : 0, bands.width);
            SUM share = running_sums(columns[c]).s3;
            UNROLL for (int r = 0; r < STEP_ROWS; r++) {
                share += running_sums(CONVERT(SUM, pixels[r][c])).s3;
                shares[r * CHANNELS + c][SKEWED(worker)] = share;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int task = worker; task < LINES * RUNS; task += GROUP) {
            __local SUM *run = shares[task / RUNS] + SKEWED(task % RUNS * RUN);
            SUM sum = 0;
            UNROLL for (int n = 0; n < RUN; n++) {
                const SUM share = run[n];
                run[n] = sum, sum += share;
            }
            runs[task / RUNS][task % RUNS] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (worker < LINES) {
            UNROLL for (int n = 0; n < RUNS; n++) {
                const SUM sum = runs[worker][n];
                runs[worker][n] = before, before += sum;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL for (int r = 0; r < STEP_ROWS; r++) {
            VEC(SUM) sums[CHANNELS];
            UNROLL for (int c = 0; c < CHANNELS; c++) {
                const int line = r * CHANNELS + c;
                columns[c] += CONVERT(SUM, pixels[r][c]);
                sums[c] = running_sums(columns[c]) + (runs[line][worker / RUN] + shares[line][SKEWED(worker)]);
            }
            if (inside && top + r < src.height)
                store_sums(dst, x, top + r, sums, overflow);
        }
    }
}

#endif
