// Reductions over pieces of an image. A work-group takes a piece, some rows of up to PIECE_WIDTH
// pixels, and writes a record of a few numbers for each channel; the host adds the pieces up.
//
// Workers take the row's vectors in turn. Where there are three channels their number is a multiple
// of 3, so each lane always sees the same channel and nothing has to be shuffled. A GPU's workers
// are the group's work-items. A CPU has one work-item, which plays one worker after the other.

#define PIECE_WIDTH 32768

typedef struct {
    int number, top, bottom;
    int first, end; // samples of a row
    int channels, worker, workers;
} Piece;

INLINE Piece own_piece(View src, int rows)
{
    const int left = (int)get_group_id(1) * PIECE_WIDTH, top = (int)get_group_id(0) * rows;
    const Piece piece = {
        (int)(get_group_id(0) * get_num_groups(1) + get_group_id(1)),
        top, min(top + rows, src.height),
        left * src.channels, min(left + PIECE_WIDTH, src.width) * src.channels,
        src.channels, get_local_id(0), !ON_CPU ? get_local_size(0) : src.channels == 3 ? 3 : 1,
    };
    return piece;
}

INLINE int channel_of(int lane, int worker, int channels)
{
    const uint sample = worker * LANES + lane;
    return channels == 3 ? sample % 3 : sample & (channels - 1);
}

#define LANES_INSIDE(type, count)                                                                 \
    (CONVERT(MASK(type), LANE_NUMBERS) < SPLAT(MASK(type), min(count, LANES)))

typedef enum { LEAST, GREATEST, TOTAL } Combine;

INLINE s64 combined(Combine how, s64 a, s64 b)
{
    return how == TOTAL ? a + b : (a < b) == (how == LEAST) ? a : b;
}

INLINE s64 neutral(Combine how) { return how == TOTAL ? 0 : how == LEAST ? LONG_MAX : LONG_MIN; }

// FOR_EACH_OWN_VECTOR sets x, y and `whole`, which says that the vector does not hang over the
// row's end. Afterwards, for each channel, a worker SHAREs the lanes of each field and calls
// `publish`. With `extremes`, the first field is a LEAST and the second a GREATEST; all others are
// TOTALs.

#if ON_CPU

#define DECLARE_SHARES(fields) __local s64 *const shares = 0
#define FOR_EACH_WORKER(piece) for (piece.worker = 0; piece.worker < piece.workers; piece.worker++)
#define FOR_EACH_LANE(lane) _Pragma("nounroll") for (int lane = 0; lane < LANES; lane++)

// The worker's first vector past the whole ones.
INLINE int last_own_vector(Piece piece)
{
    const int whole = (piece.end - piece.first) / LANES;
    return piece.first + (whole + modulo(piece.worker - whole, piece.workers)) * LANES;
}

// The rows' ends are left for a second pass, since their code would push sums out of the registers.
#define FOR_EACH_OWN_VECTOR(piece)                                                                \
    UNROLL for (int whole = 1; whole >= 0; whole--)                                               \
        for (int y = piece.top, first = whole ? piece.first + piece.worker * LANES                \
                                              : last_own_vector(piece); y < piece.bottom; y++)    \
            for (int x = first; x < piece.end - whole * (LANES - 1); x += piece.workers * LANES)
// What follows a row may be read if another row follows, which is far faster than stopping short.
INLINE VEC(T) load_own(View src, Piece piece, int x, int y, bool whole)
{
    __global const T *row = ROW(T, src, y);
    if (whole) {
        PREFETCH(row + x + 4096 / BYTES(T)); // further than for a loop that also writes
        return LOAD_AT(T, row + x);
    }
    if (y + 1 < src.height && src.stride_y >= LANES * BYTES(T))
        return LANES_INSIDE(T, piece.end - x) ? LOAD_AT(T, row + x) : SPLAT(T, 0);
    return LOAD(T, row, x, piece.end);
}

#define LOAD_OWN(src, piece) load_own(src, piece, x, y, whole)

// Not inlined, which makes the build much shorter.
RARELY_CALLED void keep_share(__global s64 *record, __local s64 *shares, int field, Combine how,
                              const s64 *lanes, int channel, int worker, int channels)
{
    s64 share = worker ? record[field] : neutral(how);
    FOR_EACH_LANE(lane)
        if (channel_of(lane, worker, channels) == channel)
            share = combined(how, share, lanes[lane]);
    record[field] = share;
}

#define publish(record, shares, fields, extremes, piece)

#else

#define SHARES_PITCH (192 + 1)
#define DECLARE_SHARES(fields) __local s64 shares[(fields) * SHARES_PITCH]
#define FOR_EACH_WORKER(piece)
#define FOR_EACH_LANE(lane) UNROLL for (int lane = 0; lane < LANES; lane++)

#define FOR_EACH_OWN_VECTOR(piece)                                                                \
    for (int y = piece.top; y < piece.bottom; y++)                                                \
        for (int x = piece.first + piece.worker * LANES, whole;                                   \
             whole = x + LANES <= piece.end, x < piece.end; x += piece.workers * LANES)
#define LOAD_OWN(src, piece) LOAD(T, ROW(T, src, y), x, piece.end)

INLINE void keep_share(__global s64 *record, __local s64 *shares, int field, Combine how,
                       const s64 *lanes, int channel, int worker, int channels)
{
    s64 share = neutral(how);
    FOR_EACH_LANE(lane)
        if (channel_of(lane, worker, channels) == channel)
            share = combined(how, share, lanes[lane]);
    shares[field * SHARES_PITCH + worker] = share;
}

INLINE void publish(__global s64 *record, __local const s64 *shares, int fields, bool extremes,
                    Piece piece)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    const int field = piece.worker;
    if (field < fields) {
        const Combine how = !extremes || field > 1 ? TOTAL : field == 0 ? LEAST : GREATEST;
        s64 all = neutral(how);
        for (int worker = 0; worker < piece.workers; worker++)
            all = combined(how, all, shares[field * SHARES_PITCH + worker]);
        record[field] = all;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

#endif

#define SHARE(record, shares, field, how, vector, channel, piece)                                 \
    {                                                                                             \
        s64 lanes[LANES];                                                                         \
        TO_LANES(s64, lanes, CONVERT(s64, vector));                                               \
        keep_share(record, shares, field, how, lanes, channel, piece.worker, piece.channels);     \
    }
