// The schedule for a small window whose size is known at build time. A kernel states its
// arithmetic and then includes this file, which supplies the kernel `stencil`:
//
//   T, OUT, CHANNELS, RADIUS_X, RADIUS_Y       build options
//   RowResult                                  what one row of the window comes to
//   RowResult across(const VEC(T) *taps)       from its 2 RADIUS_X + 1 taps, left to right
//   VEC(OUT) down(const RowResult *rows)       the result, from 2 RADIUS_Y + 1 rows, top to bottom
//
// For more kernel arguments, define STENCIL_PARAMETERS (", float scale") and STENCIL_ARGUMENTS
// (", scale"); both functions then get them too. A work-item makes ROWS rows, which share the work
// of `across`. A CPU loads each tap where it lies. A GPU is slow at unaligned loads, so there whole
// aligned vectors are loaded and the taps are picked from registers.

#ifndef STENCIL_PARAMETERS
#define STENCIL_PARAMETERS
#define STENCIL_ARGUMENTS
#endif

#define TAPS (2 * RADIUS_X + 1)
#define REACH (RADIUS_X * CHANNELS)
#define SPAN (LANES + 2 * REACH)
#define SOURCE_ROWS (ROWS + 2 * RADIUS_Y)

#if ON_CPU

typedef struct {
    T samples[SPAN];
} Fetched;

INLINE void fetch_inside(Fetched *fetched, __global const T *at) {}

INLINE void fetch_edge(Fetched *fetched, __global const T *row, int x, int width, Border border)
{
    JOIN(gather_, T)(fetched->samples, SPAN, row, x - REACH, width, CHANNELS, border);
}

INLINE void pick_taps(VEC(T) *taps, const Fetched *fetched, bool inside, __global const T *at)
{
    if (LIKELY(inside)) {
        UNROLL for (int tap = 0; tap < TAPS; tap++)
            taps[tap] = LOAD_AT(T, at + tap * CHANNELS - REACH);
    } else {
        UNROLL for (int tap = 0; tap < TAPS; tap++)
            taps[tap] = FROM_LANES(T, fetched->samples + tap * CHANNELS);
    }
}

#define MARGIN REACH

#else

// Held as words: a GPU would give each byte a register of its own.
#if LANES * BYTES(T) == 4
#define WORDS uint
#else
#define WORDS JOIN(uint, WORD_COUNT)
#if LANES * BYTES(T) == 8
#define WORD_COUNT 2
#elif LANES * BYTES(T) == 16
#define WORD_COUNT 4
#elif LANES * BYTES(T) == 32
#define WORD_COUNT 8
#else
#define WORD_COUNT 16
#endif
#endif

#define SIDE_VECTORS ((REACH + LANES - 1) / LANES)
#define VECTORS (2 * SIDE_VECTORS + 1)
#define MARGIN (SIDE_VECTORS * LANES)

typedef struct {
    WORDS vectors[VECTORS];
} Fetched;

INLINE void fetch_inside(Fetched *fetched, __global const T *at)
{
    UNROLL for (int n = 0; n < VECTORS; n++)
        fetched->vectors[n] = ((__global const WORDS *)at)[n - SIDE_VECTORS];
}

// Lanes `from` to `to` of the vector at x; the window needs no others.
RARELY_CALLED WORDS gather_words(__global const T *row, int x, int from, int to, int width,
                                 Border border)
{
    T lanes[LANES];
    TO_LANES(T, lanes, SPLAT(T, 0));
    JOIN(gather_, T)(lanes + from, to - from, row, x + from, width, CHANNELS, border);
    return JOIN(as_, WORDS)(FROM_LANES(T, lanes));
}

INLINE void fetch_edge(Fetched *fetched, __global const T *row, int x, int width, Border border)
{
    UNROLL for (int n = 0; n < VECTORS; n++) {
        const int at = x - MARGIN + n * LANES;
        if (row && at >= 0 && at + LANES <= width * CHANNELS)
            fetched->vectors[n] = *(__global const WORDS *)(row + at);
        else
            fetched->vectors[n] = gather_words(row, at, max(x - REACH - at, 0),
                                               min(x + LANES + REACH - at, LANES), width, border);
    }
}

INLINE void pick_taps(VEC(T) *taps, const Fetched *fetched, bool inside, __global const T *at)
{
    T samples[VECTORS * LANES];
    UNROLL for (int n = 0; n < VECTORS; n++)
        TO_LANES(T, samples + n * LANES, REINTERPRET(T, fetched->vectors[n]));
    UNROLL for (int tap = 0; tap < TAPS; tap++)
        taps[tap] = FROM_LANES(T, samples + MARGIN - REACH + tap * CHANNELS);
}

#endif

__kernel void stencil(VIEW_ARG(result), VIEW_ARG(image), Border border STENCIL_PARAMETERS)
{
    const View dst = VIEW(result), src = VIEW(image);
    const int top = FIRST_ROW, samples = dst.width * CHANNELS;
    if (top >= dst.height)
        return;

    __global const T *rows[SOURCE_ROWS];
    bool all_rows = true;
    UNROLL for (int r = 0; r < SOURCE_ROWS; r++) {
        rows[r] = BORDERED_ROW(T, src, top + r - RADIUS_Y, border);
        all_rows &= rows[r] != 0;
    }

    FOR_EACH_VECTOR(x, samples) {
        const bool inside = all_rows && x >= MARGIN && x + LANES + MARGIN <= samples;
        Fetched fetched[SOURCE_ROWS];
        if (LIKELY(inside)) {
            UNROLL for (int r = 0; r < SOURCE_ROWS; r++)
                fetch_inside(fetched + r, rows[r] + x);
        } else {
            UNROLL for (int r = 0; r < SOURCE_ROWS; r++)
                fetch_edge(fetched + r, rows[r], x, src.width, border);
        }

        RowResult across_rows[SOURCE_ROWS];
        UNROLL for (int r = 0; r < SOURCE_ROWS; r++) {
            VEC(T) taps[TAPS];
            pick_taps(taps, fetched + r, inside, rows[r] + x);
            across_rows[r] = across(taps STENCIL_ARGUMENTS);
        }
        UNROLL for (int r = 0; r < ROWS; r++) {
            const VEC(OUT) value = down(across_rows + r STENCIL_ARGUMENTS);
            if (LIKELY(top + r < dst.height))
                STORE(OUT, ROW(OUT, dst, top + r), x, samples, value);
        }
    }
}
