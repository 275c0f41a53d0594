// The functions behind planes.h's macros, for the sample type S.

#if !ON_CPU

INLINE void JOIN(deinterleave_, S)(VEC(S) *planes, const VEC(S) *mixed, int channels)
{
    S from[4 * LANES], to[LANES];
    UNROLL for (int n = 0; n < 4; n++)
        TO_LANES(S, from + n * LANES, mixed[n]);
    UNROLL for (int n = 0; n < 4; n++)
        if (n < channels) {
            UNROLL for (int lane = 0; lane < LANES; lane++)
                to[lane] = from[PLANE_SOURCE(lane, n, channels)];
            planes[n] = FROM_LANES(S, to);
        }
}

INLINE void JOIN(interleave_, S)(VEC(S) *mixed, const VEC(S) *planes, int channels)
{
    S from[4 * LANES], to[LANES];
    UNROLL for (int n = 0; n < 4; n++)
        TO_LANES(S, from + n * LANES, n < channels ? planes[n] : SPLAT(S, 0));
    UNROLL for (int n = 0; n < 4; n++)
        if (n < channels) {
            UNROLL for (int lane = 0; lane < LANES; lane++)
                to[lane] = from[INTERLEAVED_SOURCE(lane, n, channels)];
            mixed[n] = FROM_LANES(S, to);
        }
}

#else

// The same as shuffles, which a CPU's compiler would not make of those loops.
INLINE void JOIN(deinterleave_, S)(VEC(S) *planes, const VEC(S) *mixed, int channels)
{
    if (channels == 1) {
        planes[0] = mixed[0];
    } else if (channels == 2) {
        planes[0] = PICK_LANES(mixed, PLANE_SOURCE, 0, 2);
        planes[1] = PICK_LANES(mixed, PLANE_SOURCE, 1, 2);
    } else if (channels == 3) {
        planes[0] = PICK_LANES(mixed, PLANE_SOURCE, 0, 3);
        planes[1] = PICK_LANES(mixed, PLANE_SOURCE, 1, 3);
        planes[2] = PICK_LANES(mixed, PLANE_SOURCE, 2, 3);
    } else {
        planes[0] = PICK_LANES(mixed, PLANE_SOURCE, 0, 4);
        planes[1] = PICK_LANES(mixed, PLANE_SOURCE, 1, 4);
        planes[2] = PICK_LANES(mixed, PLANE_SOURCE, 2, 4);
        planes[3] = PICK_LANES(mixed, PLANE_SOURCE, 3, 4);
    }
}

INLINE void JOIN(interleave_, S)(VEC(S) *mixed, const VEC(S) *planes, int channels)
{
    VEC(S) four[4];
    UNROLL for (int n = 0; n < 4; n++)
        four[n] = n < channels ? planes[n] : SPLAT(S, 0);
    if (channels == 1) {
        mixed[0] = four[0];
    } else if (channels == 2) {
        mixed[0] = PICK_LANES(four, INTERLEAVED_SOURCE, 0, 2);
        mixed[1] = PICK_LANES(four, INTERLEAVED_SOURCE, 1, 2);
    } else if (channels == 3) {
        mixed[0] = PICK_LANES(four, INTERLEAVED_SOURCE, 0, 3);
        mixed[1] = PICK_LANES(four, INTERLEAVED_SOURCE, 1, 3);
        mixed[2] = PICK_LANES(four, INTERLEAVED_SOURCE, 2, 3);
    } else {
        mixed[0] = PICK_LANES(four, INTERLEAVED_SOURCE, 0, 4);
        mixed[1] = PICK_LANES(four, INTERLEAVED_SOURCE, 1, 4);
        mixed[2] = PICK_LANES(four, INTERLEAVED_SOURCE, 2, 4);
        mixed[3] = PICK_LANES(four, INTERLEAVED_SOURCE, 3, 4);
    }
}

#endif

INLINE void JOIN(load_planes_, S)(VEC(S) *planes, int channels, __global const S *row, int x,
                                  int width)
{
    VEC(S) mixed[4];
    UNROLL for (int n = 0; n < 4; n++)
        mixed[n] = n < channels ? LOAD(S, row, x * channels + n * LANES, width * channels)
                                : SPLAT(S, 0);
    JOIN(deinterleave_, S)(planes, mixed, channels);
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
