// The functions behind planes.h's macros, for the sample type S.

INLINE void JOIN(permute_, S)(VEC(S) *to, const VEC(S) *from, int channels, bool split)
{
#if !ON_CPU
    S lanes[4 * LANES];
    UNROLL for (int n = 0; n < 4; n++)
        TO_LANES(S, lanes + n * LANES, from[n]);
#endif
    if (split) {
        PERMUTE(to, from, channels, SPLIT_INDEX)
    } else {
        PERMUTE(to, from, channels, MERGE_INDEX)
    }
}

INLINE void JOIN(load_planes_, S)(VEC(S) *planes, int channels, __global const S *row, int x,
                                  int width)
{
    VEC(S) mixed[4];
    UNROLL for (int n = 0; n < 4; n++)
        mixed[n] = n < channels ? LOAD(S, row, x * channels + n * LANES, width * channels)
                                : SPLAT(S, 0);
    JOIN(permute_, S)(planes, mixed, channels, true);
}

INLINE void JOIN(interleave_, S)(VEC(S) *mixed, const VEC(S) *planes, int channels)
{
    VEC(S) padded[4];
    UNROLL for (int n = 0; n < 4; n++)
        padded[n] = n < channels ? planes[n] : SPLAT(S, 0);
    JOIN(permute_, S)(mixed, padded, channels, false);
}

INLINE void JOIN(store_planes_, S)(__global S *row, int x, int width, const VEC(S) *planes,
                                   int channels)
{
    VEC(S) mixed[4];
    JOIN(interleave_, S)(mixed, planes, channels);
    UNROLL for (int n = 0; n < 4; n++)
        if (n < channels)
            STORE(S, row, x * channels + n * LANES, width * channels, mixed[n]);
}

#undef S
