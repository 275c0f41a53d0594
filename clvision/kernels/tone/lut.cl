// Looks samples up in a table of `length` entries for each of COLUMNS channels, one column after
// the other. A COMPLETE table has an entry for each value of T, from the lowest; otherwise the
// first entry is for the value `first`, and a sample that has none keeps its value.

#define ENTRY(lane, column) column[indices[lane] - LOWEST(T)]

INLINE VEC(OUT) LOCAL(look_up)(VEC(T) value, __global const OUT *column, long first, int length)
{
#if COMPLETE && ON_CPU && defined(__AVX2__) && BYTES(T) == 1 && BYTES(OUT) == 1 && LANES == 32
    // A byte shuffle looks up 16 entries, and gives 0 for an index with its top bit set. Each of
    // the 16 parts of the table so answers for its own values alone.
    typedef char Bytes __attribute__((vector_size(32)));
    typedef long Part __attribute__((ext_vector_type(2), aligned(1), may_alias));
    VEC(u8) result = SPLAT(u8, 0);
    UNROLL for (int part = 0; part < 16; part++) {
        const Part entries = ((__global const Part *)column)[part];
        const VEC(u8) raised = value + (u8)0x70, index = raised < value ? SPLAT(u8, 255) : raised;
        result |= REINTERPRET(u8, __builtin_ia32_pshufb256(__builtin_astype(entries.xyxy, Bytes),
                                                           __builtin_astype(index, Bytes)));
        value -= (u8)16;
    }
    return result;
#elif COMPLETE
    T indices[LANES];
    TO_LANES(T, indices, value);
    return (VEC(OUT))(EACH_LANE(ENTRY, column));
#else
    T indices[LANES];
    OUT results[LANES];
    TO_LANES(T, indices, value);
    TO_LANES(OUT, results, SATURATE(OUT, T, value));
    UNROLL for (int lane = 0; lane < LANES; lane++) {
        const ulong index = indices[lane] - first;
        if (index < (ulong)length)
            results[lane] = column[index];
    }
    return FROM_LANES(OUT, results);
#endif
}

#if COLUMNS == 1
INLINE VEC(OUT) STAGE(VEC(T) value, __global const OUT *table, long first, int length)
{
    return LOCAL(look_up)(value, table, first, length);
}
#else
INLINE void STAGE(VEC(OUT) *out, const VEC(T) *pixel, __global const OUT *table, long first,
                  int length)
{
    UNROLL for (int column = 0; column < COLUMNS; column++)
        out[column] = LOCAL(look_up)(pixel[column % CHANNELS], table + (long)column * length, first,
                                     length);
}
#endif
