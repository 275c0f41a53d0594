// pieces.h on a GPU: the workers are the group's work-items, whose shares meet in local memory.

// One more than there are workers, so that the fields lie in different banks.
#define SHARES_PITCH (192 + 1)
#define SHARES_LENGTH(fields) ((fields) * SHARES_PITCH)
#define FOR_EACH_WORKER(piece)
#define FOR_EACH_LANE(lane) UNROLL for (int lane = 0; lane < LANES; lane++)

INLINE int worker_count(int channels) { return get_local_size(0); }

#define FOR_EACH_OWN_VECTOR(x, y, is_full, piece)                                                 \
    for (int y = piece.top; y < piece.bottom; y++)                                                \
        for (int x = piece.first + piece.worker * LANES, is_full = x + LANES <= piece.end;        \
             x < piece.end; x += piece.workers * LANES, is_full = x + LANES <= piece.end)

// Lanes past the piece's end are 0.
INLINE VEC(T) load_own(View src, Piece piece, int x, int y, bool is_full)
{
    return LOAD(T, ROW(T, src, y), x, piece.end);
}

INLINE void share(Piece piece, __global s64 *record, int field, Combine how, VEC(s64) vector,
                  int channel)
{
    s64 lanes[LANES], own = neutral(how);
    TO_LANES(s64, lanes, vector);
    FOR_EACH_LANE(lane)
        if (channel_of(lane, piece.worker, piece.channels) == channel)
            own = combined(how, own, lanes[lane]);
    piece.shares[field * SHARES_PITCH + piece.worker] = own;
}

// A worker for each field combines everyone's shares. All must call it.
INLINE void publish(Piece piece, __global s64 *record, int fields, bool has_extremes)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    const int field = piece.worker;
    if (field < fields) {
        const Combine how = !has_extremes || field > 1 ? TOTAL : field == 0 ? LEAST : GREATEST;
        s64 all = neutral(how);
        for (int worker = 0; worker < piece.workers; worker++)
            all = combined(how, all, piece.shares[field * SHARES_PITCH + worker]);
        record[field] = all;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
