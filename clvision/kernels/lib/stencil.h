// The schedule for a small window whose size is known at build time. A kernel states its
// arithmetic and then includes this file, which supplies the kernel `stencil`:
//
//   T, OUT, CHANNELS, RADIUS_X, RADIUS_Y       build options
//   RowResult                                  what one row of the window comes to
//   RowResult across(const VEC(T) *taps)       from its 2 RADIUS_X + 1 taps, left to right
//   VEC(OUT) down(const RowResult *rows)       the result, from 2 RADIUS_Y + 1 rows, top to bottom
//
// On a GPU a kernel may name one of lib/pairs.h's ways to make a pair as STENCIL_PAIR. Its taps are
// then Pairs.
//
// To share work between rows of the result, define STENCIL_TOGETHER and, in place of `down`,
// `void down_together(VEC(OUT) *results, const RowResult *rows)`, which makes ROWS of them.
//
// For more kernel arguments, define STENCIL_PARAMETERS (", float scale") and STENCIL_ARGUMENTS
// (", scale"); both functions then get them too. A work-item makes ROWS rows, which share the work
// of `across`. A CPU loads each tap where it lies. A GPU is slow at unaligned loads, so there whole
// aligned vectors are loaded and the taps are picked from registers.

#ifndef STENCIL_PARAMETERS
#define STENCIL_PARAMETERS
#define STENCIL_ARGUMENTS
#endif

#ifdef STENCIL_PAIR
#define TAP_TYPE Pairs
#else
#define TAP_TYPE VEC(T)
#endif

#define TAPS (2 * RADIUS_X + 1)
#define REACH (RADIUS_X * CHANNELS)
#define SPAN (LANES + 2 * REACH)
#define SOURCE_ROWS (ROWS + 2 * RADIUS_Y)

#if ON_CPU

// Filled only near an edge; elsewhere the taps are read where they lie.
typedef struct {
    T samples[SOURCE_ROWS][SPAN];
} Fetched;

INLINE void fetch(Fetched *fetched, __global const T **rows, int x, bool inside, View src,
                  Border border)
{
    if (!LIKELY(inside))
        UNROLL for (int r = 0; r < SOURCE_ROWS; r++)
            JOIN(gather_, T)(fetched->samples[r], SPAN, rows[r], x - REACH, src.width, CHANNELS,
                             border);
}

INLINE void pick_taps(VEC(T) *taps, const Fetched *fetched, int r, bool inside,
                      __global const T *at)
{
    if (LIKELY(inside)) {
        UNROLL for (int tap = 0; tap < TAPS; tap++)
            taps[tap] = LOAD_AT(T, at + tap * CHANNELS - REACH);
    } else {
        UNROLL for (int tap = 0; tap < TAPS; tap++)
            taps[tap] = FROM_LANES(T, fetched->samples[r] + tap * CHANNELS);
    }
}

#else

#include "lib/words.h"

#define SIDE_VECTORS ((REACH + LANES - 1) / LANES)
#define VECTORS (2 * SIDE_VECTORS + 1)
#define MARGIN (SIDE_VECTORS * LANES)

typedef struct {
    uint words[SOURCE_ROWS][VECTORS * VECTOR_WORDS];
} Fetched;

// Every work-item makes the same loads, kept inside the padded rows. The few at an edge then mend
// the samples that lie outside.
INLINE void fetch(Fetched *fetched, __global const T **rows, int x, bool inside, View src,
                  Border border)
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
    if (inside)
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

INLINE void pick_taps(TAP_TYPE *taps, const Fetched *fetched, int r, bool inside,
                      __global const T *at)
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

#endif

__kernel void stencil(VIEW_ARG(result), VIEW_ARG(image), Border border STENCIL_PARAMETERS)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int top = FIRST_ROW, samples = dst.width * CHANNELS, last = samples - LANES;
    if (top >= dst.height)
        return;

    __global const T *rows[SOURCE_ROWS];
    bool all_rows = true;
    if (!ON_CPU && top >= RADIUS_Y && top + ROWS + RADIUS_Y <= src.height) {
        UNROLL for (int r = 0; r < SOURCE_ROWS; r++)
            rows[r] = ROW(T, src, top - RADIUS_Y + (long)r);
    } else {
        UNROLL for (int r = 0; r < SOURCE_ROWS; r++) {
            rows[r] = BORDERED_ROW(T, src, top + r - RADIUS_Y, border);
            all_rows &= rows[r] != 0;
        }
    }

    FOR_EACH_VECTOR(start, samples) {
        // On a CPU, doing a few samples twice is far cheaper than a vector that hangs over the end.
        const int x = ON_CPU && start > last && last >= 0 ? last : start;
        const bool inside = all_rows && x >= REACH && x + LANES + REACH <= samples;
        Fetched fetched;
        fetch(&fetched, rows, x, inside, src, border);

        RowResult across_rows[SOURCE_ROWS];
        UNROLL for (int r = 0; r < SOURCE_ROWS; r++) {
            TAP_TYPE taps[TAPS];
            pick_taps(taps, &fetched, r, inside, rows[r] + x);
            across_rows[r] = across(taps STENCIL_ARGUMENTS);
        }
        VEC(OUT) results[ROWS];
#ifdef STENCIL_TOGETHER
        down_together(results, across_rows STENCIL_ARGUMENTS);
#else
        UNROLL for (int r = 0; r < ROWS; r++)
            results[r] = down(across_rows + r STENCIL_ARGUMENTS);
#endif
        UNROLL for (int r = 0; r < ROWS; r++)
            if (LIKELY(top + r < dst.height))
                STORE(OUT, ROW(OUT, dst, top + r), x, samples, results[r]);
    }
}
