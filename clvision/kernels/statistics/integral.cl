// The integral image, in bands of rows that do not wait for each other. `band_sums` adds up each
// column within each band, and `sums_above` turns those into the sums of everything above the band.
// `integrate` then goes on down each column and adds along each row.
//
// SUM is u32 where the host can tell from the columns' totals whether the sums
// fit. Otherwise it is s64, and a sum that OUT cannot hold sets `overflow`.
//
// Build options: T, CHANNELS, OUT, STEP_ROWS, SUM.

#include "statistics/running_sums.h"

__kernel void band_sums(VIEW_ARG(sums), VIEW_ARG(image), int band_height)
{
    const View bands = VIEW(sums), src = VIEW(image);
    const int band = get_global_id(1), top = band * band_height, samples = src.width * CHANNELS;
    const int bottom = min(top + band_height, src.height);
    // A CPU reads a few rows side by side, and comes back for more.
    for (int first = top; first < bottom; first += STEP_ROWS) {
        __global SUM *own = ROW(SUM, bands, band);
        __global const T *rows[STEP_ROWS];
        UNROLL for (int r = 0; r < STEP_ROWS; r++)
            rows[r] = ROW(T, src, first + r);
        FOR_EACH_VECTOR(x, samples) {
            VEC(SUM) sums = first == top ? SPLAT(SUM, 0) : LOAD(SUM, own, x, bands.width);
            if (LIKELY(first + STEP_ROWS <= bottom && x + LANES <= samples)) {
                UNROLL for (int r = 0; r < STEP_ROWS; r++)
                    sums += CONVERT(SUM, LOAD(T, rows[r], x, samples));
            } else {
                for (int y = first; y < min(first + STEP_ROWS, bottom); y++)
                    sums += CONVERT(SUM, LOAD(T, ROW(T, src, y), x, samples));
            }
            STORE(SUM, own, x, bands.width, sums);
        }
    }
}

#define AT_ONCE (ON_CPU ? 1 : 32)

__kernel void sums_above(VIEW_ARG(sums), __global s64 *totals, int samples)
{
    const View bands = VIEW(sums);
    FOR_EACH_PIXEL(x, samples) {
        s64 total = 0;
        for (int first = 0; first < bands.height; first += AT_ONCE) {
            SUM own[AT_ONCE];
            UNROLL for (int n = 0; n < AT_ONCE; n++)
                own[n] = ROW(SUM, bands, min(first + n, bands.height - 1))[x];
            UNROLL for (int n = 0; n < AT_ONCE; n++) {
                if (first + n < bands.height) {
                    ROW(SUM, bands, first + n)[x] = (SUM)total;
                    total += own[n];
                }
            }
        }
        totals[x] = total;
    }
}

// `overflow` is not set for the lanes from `count` on, which lie past the row's end.
INLINE VEC(OUT) narrowed(VEC(SUM) sums, int count, __global int *overflow)
{
    const VEC(OUT) result = CONVERT(OUT, sums);
#if BYTES(SUM) == 8 && !IS_FLOAT(OUT)
    if (any((CONVERT(SUM, result) != sums) & CONVERT(s64, LANE_NUMBERS < count)))
        atomic_or(overflow, 1);
#endif
    return result;
}

#if ON_CPU

#define MOVED_UP(lane, by) ((lane) < (by) ? LANES : (lane) - (by))
#define LAST_OF_CHANNEL(lane, unused) (LANES - CHANNELS + (lane) % CHANNELS)
#define SHUFFLED(vector, index, extra)                                                            \
    SHUFFLE(vector, SPLAT(SUM, 0), EACH_LANE(index, extra))

// Each lane plus all those of its channel before it. `before` has that sum from earlier vectors.
INLINE VEC(SUM) along_row(VEC(SUM) v, VEC(SUM) *before)
{
    if (CHANNELS == 1) {
        v = running_sums(v);
    } else {
        v += SHUFFLED(v, MOVED_UP, CHANNELS);
        v += SHUFFLED(v, MOVED_UP, 2 * CHANNELS);
    }
    const VEC(SUM) sums = v + *before;
    *before = CHANNELS == 3 ? SHUFFLED(sums, LAST_OF_CHANNEL, 0)
                            : *before + SHUFFLED(v, LAST_OF_CHANNEL, 0);
    return sums;
}

// A work-item has a band, and keeps the columns' sums so far in the band's row of `sums`. It takes
// two rows at once, so that neither waits for its own last vector.
__kernel void integrate(VIEW_ARG(result), VIEW_ARG(image), VIEW_ARG(sums), int band_height,
                        __global int *overflow)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int band = get_global_id(0), top = band * band_height, samples = src.width * CHANNELS;
    const int bottom = min(top + band_height, src.height);
    __global SUM *kept = ROW(SUM, VIEW(sums), band);
    for (int y = top; y < bottom; y += 2) {
        const bool pair = y + 1 < bottom;
        VEC(SUM) before[2] = {SPLAT(SUM, 0), SPLAT(SUM, 0)};
        int x = 0;
        UNROLL for (int is_full = 1; is_full >= 0; is_full--) {
            for (; is_full ? pair && x + LANES <= samples : x < samples; x += LANES) {
                const int end = is_full ? x + LANES : samples;
                VEC(SUM) columns = LOAD_AT(SUM, kept + x);
                UNROLL for (int r = 0; r < 2; r++) {
                    if (is_full || pair || r == 0) {
                        PREFETCH(ROW(T, src, y + r + 2) + x);
                        PREFETCH(ROW(OUT, dst, y + r) + x + 512);
                        columns += CONVERT(SUM, LOAD(T, ROW(T, src, y + r), x, end));
                        const VEC(OUT) out =
                            narrowed(along_row(columns, before + r), end - x, overflow);
                        STORE(OUT, ROW(OUT, dst, y + r), x, end, out);
                    }
                }
                STORE_AT(SUM, kept + x, columns);
            }
        }
    }
}

#else

#include "lib/planes.h"
#define S T
#include "lib/planes.inc"
#if BYTES(T) < 4 || IS_FLOAT(OUT) || IS_SIGNED(T) != IS_SIGNED(OUT)
#define S OUT
#include "lib/planes.inc"
#endif
#if BYTES(SUM) == 8
#define S SUM
#include "lib/planes.inc"
#endif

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
        VEC(SUM) columns[4];
        LOAD_PLANES(SUM, columns, CHANNELS, ROW(SUM, bands, band), inside ? x : 0, src.width);
        UNROLL for (int r = 0; r < STEP_ROWS; r++) {
            __global const T *row = ROW(T, src, min(top + r, src.height - 1));
            LOAD_PLANES(T, pixels[r], CHANNELS, row, inside ? x : 0, src.width);
        }
        UNROLL for (int c = 0; c < CHANNELS; c++) {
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
            if (!inside || top + r >= src.height)
                continue;
            VEC(OUT) planes[4];
            UNROLL for (int c = 0; c < CHANNELS; c++) {
                const int line = r * CHANNELS + c;
                const SUM to_the_left = runs[line][worker / RUN] + shares[line][SKEWED(worker)];
                columns[c] += CONVERT(SUM, pixels[r][c]);
                planes[c] =
                    narrowed(running_sums(columns[c]) + to_the_left, src.width - x, overflow);
            }
            STORE_PLANES(OUT, ROW(OUT, dst, top + r), x, dst.width, planes, CHANNELS);
        }
    }
}

#endif
