// The functions behind vector.h's macros, for the sample type S.

#if ON_CPU
typedef S VEC(S) __attribute__((ext_vector_type(LANES)));
typedef VEC(S) JOIN(S, _unaligned) __attribute__((aligned(1), may_alias));
#define READ(space, pointer) (*(space const JOIN(S, _unaligned) *)(pointer))
#define WRITE(space, pointer, vector) (*(space JOIN(S, _unaligned) *)(pointer) = (vector))
#else
#define READ(space, pointer) JOIN(vload, LANES)(0, pointer)
#define WRITE(space, pointer, vector) JOIN(vstore, LANES)(vector, 0, pointer)
#endif

#if IS_FLOAT(S)
INLINE VEC(S) max_f32(VEC(S) a, VEC(S) b)
{
    const VEC(S) if_equal = REINTERPRET(S, REINTERPRET(s32, a) & REINTERPRET(s32, b));
    return a == b ? if_equal : (a > b) | (b != b) ? a : b;
}

INLINE VEC(S) min_f32(VEC(S) a, VEC(S) b)
{
    const VEC(S) if_equal = REINTERPRET(S, REINTERPRET(s32, a) | REINTERPRET(s32, b));
    return a == b ? if_equal : (a < b) | (b != b) ? a : b;
}
#elif ON_CPU
INLINE VEC(S) JOIN(max_, S)(VEC(S) a, VEC(S) b) { return a > b ? a : b; }
INLINE VEC(S) JOIN(min_, S)(VEC(S) a, VEC(S) b) { return a < b ? a : b; }
#else
INLINE VEC(S) JOIN(max_, S)(VEC(S) a, VEC(S) b) { return max(a, b); }
INLINE VEC(S) JOIN(min_, S)(VEC(S) a, VEC(S) b) { return min(a, b); }
#endif

INLINE VEC(S) JOIN(load_at_, S)(__global const S *from) { return READ(__global, from); }
INLINE void JOIN(store_at_, S)(__global S *to, VEC(S) vector) { WRITE(__global, to, vector); }
INLINE VEC(S) JOIN(from_lanes_, S)(const S *lanes) { return READ(__private, lanes); }
INLINE void JOIN(to_lanes_, S)(S *lanes, VEC(S) vector) { WRITE(__private, lanes, vector); }

#if ON_CPU

RARELY_CALLED void JOIN(load_few_, S)(S *lanes, __global const S *from, int count)
{
    TO_LANES(S, lanes, SPLAT(S, 0));
    for (int lane = 0; lane < count; lane++)
        lanes[lane] = from[lane];
}

RARELY_CALLED void JOIN(store_few_, S)(__global S *to, const S *lanes, int count)
{
    for (int lane = 0; lane < count; lane++)
        to[lane] = lanes[lane];
}

INLINE VEC(S) JOIN(load_, S)(__global const S *row, int x, int samples)
{
    if (LIKELY(x + LANES <= samples))
        return LOAD_AT(S, row + x);
    S lanes[LANES];
    JOIN(load_few_, S)(lanes, row + x, samples - x);
    return FROM_LANES(S, lanes);
}

INLINE void JOIN(store_, S)(__global S *row, int x, int samples, VEC(S) vector)
{
    if (LIKELY(x + LANES <= samples)) {
        STORE_AT(S, row + x, vector);
    } else {
        S lanes[LANES];
        TO_LANES(S, lanes, vector);
        JOIN(store_few_, S)(row + x, lanes, samples - x);
    }
}

#else

// A GPU moves a vector of small samples in pieces unless it is told to move words. Calls and
// arrays with a varying index would go through slow memory, so the row's end is unrolled.
INLINE VEC(S) JOIN(load_, S)(__global const S *row, int x, int samples)
{
    WORDS(S) words;
    if (x + LANES <= samples) {
        words = *(__global const WORDS(S) *)(row + x);
    } else {
        S lanes[LANES];
        UNROLL for (int lane = 0; lane < LANES; lane++)
            lanes[lane] = x + lane < samples ? row[x + lane] : 0;
        words = JOIN(as_, WORDS(S))(FROM_LANES(S, lanes));
    }
    return REINTERPRET(S, words);
}

INLINE void JOIN(store_, S)(__global S *row, int x, int samples, VEC(S) vector)
{
    if (x + LANES <= samples) {
        *(__global WORDS(S) *)(row + x) = JOIN(as_, WORDS(S))(vector);
    } else {
        S lanes[LANES];
        TO_LANES(S, lanes, vector);
        UNROLL for (int lane = 0; lane < LANES - 1; lane++)
            if (x + lane < samples)
                row[x + lane] = lanes[lane];
    }
}

#endif

INLINE S JOIN(bordered_sample_, S)(__global const S *row, int x, int channel, int width,
                                   int channels, Border border)
{
    const int inside = border_index(x, width, border);
    return row && inside != OUTSIDE ? row[inside * channels + channel]
                                    : BORDER_VALUE(S, border, channel);
}

// Samples first..first + count of a BORDERED_ROW, all on one side of it (or in a constant row).
RARELY_CALLED void JOIN(gather_outside_, S)(S *span, int count, __global const S *row, int first,
                                            int width, int channels, Border border)
{
    int channel = channels == 1 ? 0 : modulo(first, channels);
    int x = channels == 1 ? first : (first - channel) / channels;
    const bool same_pixel = border.s0 == BORDER_REPLICATE || border.s0 == BORDER_CONSTANT;
    const int distinct = same_pixel ? min(count, channels) : count;
    for (int n = 0; n < distinct; n++) {
        span[n] = BORDERED_SAMPLE(S, row, x, channel, width, channels, border);
        if (++channel == channels)
            channel = 0, x++;
    }
    for (int start = 0; start < channels && distinct < count; start++) {
        const S value = span[start];
        if (ON_CPU && channels == 1)
            for (; start + LANES <= count; start += LANES)
                TO_LANES(S, span + start, SPLAT(S, value));
        for (int n = start; n < count; n += channels)
            span[n] = value;
    }
}

// Samples first..first + count of a BORDERED_ROW. What lies inside the row moves as vectors.
RARELY_CALLED void JOIN(gather_, S)(S *span, int count, __global const S *row, int first, int width,
                                    int channels, Border border)
{
    const int begin = row ? clamp(-first, 0, count) : count;
    const int end = clamp(width * channels - first, begin, count);
    if (begin > 0)
        JOIN(gather_outside_, S)(span, begin, row, first, width, channels, border);
    if (ON_CPU && end - begin >= LANES) {
        for (int n = begin; n < end - LANES; n += LANES)
            TO_LANES(S, span + n, LOAD_AT(S, row + first + n));
        TO_LANES(S, span + end - LANES, LOAD_AT(S, row + first + end - LANES));
    } else {
        for (int n = begin; n < end; n++)
            span[n] = row[first + n];
    }
    if (end < count)
        JOIN(gather_outside_, S)(span + end, count - end, row, first + end, width, channels,
                                 border);
}

INLINE VEC(S) JOIN(load_bordered_, S)(__global const S *row, int x, int width, int channels,
                                      Border border)
{
    if (LIKELY(row && x >= 0 && x + LANES <= width * channels))
        return LOAD_AT(S, row + x);
    S lanes[LANES];
#if ON_CPU
    JOIN(gather_, S)(lanes, LANES, row, x, width, channels, border);
#else
    // Each sample enters at the last lane, so that no index varies.
    TO_LANES(S, lanes, SPLAT(S, 0));
    int channel = modulo(x, channels), pixel = (x - channel) / channels;
    _Pragma("unroll 1") for (int n = 0; n < LANES; n++) {
        UNROLL for (int lane = 1; lane < LANES; lane++)
            lanes[lane - 1] = lanes[lane];
        lanes[LANES - 1] = BORDERED_SAMPLE(S, row, pixel, channel, width, channels, border);
        if (++channel == channels)
            channel = 0, pixel++;
    }
#endif
    return FROM_LANES(S, lanes);
}

#undef READ
#undef WRITE
#undef S
