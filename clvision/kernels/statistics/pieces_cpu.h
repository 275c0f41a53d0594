// pieces.h on a CPU: one work-item plays one worker after the other, and each adds to the record.

#define SHARES_LENGTH(fields) 1
#define FOR_EACH_WORKER(piece) for (piece.worker = 0; piece.worker < piece.workers; piece.worker++)
#define FOR_EACH_LANE(lane) _Pragma("nounroll") for (int lane = 0; lane < LANES; lane++)

INLINE int worker_count(int channels) { return channels == 3 ? 3 : 1; }

// Where the worker's first full vector of a row begins, or else its first past the full ones.
INLINE int first_own(Piece piece, bool is_full)
{
    const int full = (piece.end - piece.first) / LANES;
    const int vector = is_full ? piece.worker : full + modulo(piece.worker - full, piece.workers);
    return piece.first + vector * LANES;
}

// The rows' ends are left for a second pass, since their code would push sums out of the registers.
#define FOR_EACH_OWN_VECTOR(x, y, is_full, piece)                                                 \
    UNROLL for (int is_full = 1; is_full >= 0; is_full--)                                         \
        for (int y = piece.top, first = first_own(piece, is_full); y < piece.bottom; y++)         \
            for (int x = first; x < piece.end - is_full * (LANES - 1); x += piece.workers * LANES)

// Lanes past the piece's end are 0.
INLINE VEC(T) load_own(View src, Piece piece, int x, int y, bool is_full)
{
    __global const T *row = ROW(T, src, y);
    if (is_full) {
        PREFETCH(row + x + 4096 / BYTES(T)); // further than for a loop that also writes
        return LOAD_AT(T, row + x);
    }
    // What follows a row may be read if another row follows, which is far faster than stopping short.
    if (y + 1 < src.height && src.stride_y >= LANES * BYTES(T))
        return first_lanes(piece.end - x) ? LOAD_AT(T, row + x) : SPLAT(T, 0);
    return LOAD(T, row, x, piece.end);
}

// Not inlined, which makes the build much shorter.
RARELY_CALLED void add_lanes(__global s64 *field, Combine how, const s64 *lanes, int channel,
                             int worker, int channels)
{
    s64 so_far = worker ? *field : neutral(how);
    FOR_EACH_LANE(lane)
        if (channel_of(lane, worker, channels) == channel)
            so_far = combined(how, so_far, lanes[lane]);
    *field = so_far;
}

INLINE void share(Piece piece, __global s64 *record, int field, Combine how, VEC(s64) vector,
                  int channel)
{
    s64 lanes[LANES];
    TO_LANES(s64, lanes, vector);
    add_lanes(record + field, how, lanes, channel, piece.worker, piece.channels);
}

INLINE void publish(Piece piece, __global s64 *record, int fields, bool has_extremes) {}
