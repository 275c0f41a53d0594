// Looks samples up in a table of `length` entries for each of COLUMNS channels, one column after
// the other. A COMPLETE table has an entry for each value of T, from the lowest; otherwise the
// first entry is for the value `first`, and a sample that has none keeps its value.

#define ENTRY(lane, column) column[indices[lane] - LOWEST(T)]

INLINE VEC(OUT) LOCAL(look_up)(VEC(T) value, __global const OUT *column, long first, int length)
{
#if COMPLETE && HAS_AVX2 && BYTES(T) == 1 && BYTES(OUT) == 1 && LANES == 32
    // An index with its top bit set gives 0, so each of the 16 parts of the table answers for its
    // own values alone.
    typedef uchar Part __attribute__((ext_vector_type(16), aligned(1), may_alias));
    VEC(u8) result = SPLAT(u8, 0);
    UNROLL for (int part = 0; part < 16; part++) {
        const VEC(u8) raised = value + (u8)0x70, index = raised < value ? SPLAT(u8, 255) : raised;
        result |= look_up_bytes(((__global const Part *)column)[part], index);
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
