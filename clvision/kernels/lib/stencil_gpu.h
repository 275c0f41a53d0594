// stencil.h on a GPU, which is slow at unaligned loads: whole aligned vectors are loaded, and the
// taps are picked from registers.
#include "lib/words.h"

#ifdef STENCIL_PAIR
#define TAP_TYPE Pairs
#else
#define TAP_TYPE VEC(T)
#endif

#define SIDE_VECTORS ((REACH + LANES - 1) / LANES)
#define VECTORS (2 * SIDE_VECTORS + 1)
#define MARGIN (SIDE_VECTORS * LANES)

typedef struct {
    uint words[SOURCE_ROWS][VECTORS * VECTOR_WORDS];
} Fetched;

// Every work-item makes the same loads, kept inside the padded rows. The few at an edge then mend
// the samples that lie outside.
INLINE void fetch(Fetched *fetched, __global const T **rows, int x, View src, Border border)
{
    const int samples = src.width * CHANNELS, last = (samples - 1) / LANES * LANES;
    bool all_rows = true;
    UNROLL for (int r = 0; r < SOURCE_ROWS; r++) {
        __global const T *row = rows[r] ? rows[r] : ROW(T, src, 0);
        all_rows &= rows[r] != 0;
        UNROLL for (int n = 0; n < VECTORS; n++)
            load_words(fetched->words[r] + n * VECTOR_WORDS,
                       row + clamp(x - MARGIN + n * LANES, 0, last));
    }
    if (all_rows && x >= REACH && x + LANES + REACH <= samples)
        return;
    for (int at = x - REACH; at < min(x + LANES, samples) + REACH; at++) {
        if (all_rows && at >= 0 && at < samples) {
            at = samples - 1;
            continue;
        }
        const int channel = modulo(at, CHANNELS);
        const int pixel = border_index((at - channel) / CHANNELS, src.width, border);
        UNROLL for (int r = 0; r < SOURCE_ROWS; r++) {
            const T value = rows[r] && pixel != OUTSIDE ? rows[r][pixel * CHANNELS + channel]
                                                        : BORDER_VALUE(T, border, channel);
            set_sample(fetched->words[r], VECTORS * VECTOR_WORDS, at - x + MARGIN, value);
        }
    }
}

INLINE void pick_taps(TAP_TYPE *taps, const Fetched *fetched, int r)
{
#ifdef STENCIL_PAIR
    uint pairs[PAIRS + 2 * REACH];
    UNROLL for (int n = 0; n < PAIRS + 2 * REACH; n++)
        pairs[n] = STENCIL_PAIR(fetched->words[r], MARGIN - REACH + n, PAIRS);
    UNROLL for (int tap = 0; tap < TAPS; tap++)
        taps[tap] = FROM_PAIRS(pairs + tap * CHANNELS);
#else
    T samples[VECTORS * LANES];
    UNROLL for (int n = 0; n < VECTORS * LANES; n++)
        samples[n] = get_sample(fetched->words[r], n);
    UNROLL for (int tap = 0; tap < TAPS; tap++)
        taps[tap] = FROM_LANES(T, samples + MARGIN - REACH + tap * CHANNELS);
#endif
}

INLINE void apply_stencil(View dst, View src, Border border, Parameters parameters)
{
    const int x = (int)get_global_id(0) * LANES, top = FIRST_ROW, samples = dst.width * CHANNELS;
    if (x >= samples || top >= dst.height)
        return;
    __global const T *rows[SOURCE_ROWS];
    if (top >= RADIUS_Y && top + ROWS + RADIUS_Y <= src.height) {
        UNROLL for (int r = 0; r < SOURCE_ROWS; r++)
            rows[r] = ROW(T, src, top - RADIUS_Y + (long)r);
    } else {
        UNROLL for (int r = 0; r < SOURCE_ROWS; r++)
            rows[r] = BORDERED_ROW(T, src, top + r - RADIUS_Y, border);
    }
    Fetched fetched;
    fetch(&fetched, rows, x, src, border);
    RowResult across_rows[SOURCE_ROWS];
    UNROLL for (int r = 0; r < SOURCE_ROWS; r++) {
        TAP_TYPE taps[TAPS];
        pick_taps(taps, &fetched, r);
        across_rows[r] = across(taps);
    }
    VEC(OUT) results[ROWS];
#ifdef STENCIL_TOGETHER
    down_together(results, across_rows);
#else
    UNROLL for (int r = 0; r < ROWS; r++)
        results[r] = result_of(across_rows + r, parameters);
#endif
    UNROLL for (int r = 0; r < ROWS; r++)
        if (top + r < dst.height)
            STORE(OUT, ROW(OUT, dst, top + r), x, samples, results[r]);
}
