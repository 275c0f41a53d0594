// Reductions over pieces of an image. A work-group takes a piece, some rows of up to PIECE_WIDTH
// pixels, and writes a few numbers for each channel; the host adds the pieces up.
//
// Work-items take the row's vectors in turn. Where there are three channels their number is a
// multiple of 3, so each lane always sees the same channel and nothing has to be shuffled.

#define PIECE_WIDTH 32768
#define MOST_WORKERS (ON_CPU ? 3 : 192)
#define WORKER ((int)get_local_id(0))
#define WORKERS ((int)get_local_size(0))

typedef struct {
    int number, top, bottom;
    int first, end; // samples of a row
} Piece;

INLINE Piece own_piece(View src, int rows)
{
    const int left = (int)get_group_id(1) * PIECE_WIDTH, top = (int)get_group_id(0) * rows;
    const Piece piece = {
        (int)(get_group_id(0) * get_num_groups(1) + get_group_id(1)), top, min(top + rows, src.height),
        left * src.channels, min(left + PIECE_WIDTH, src.width) * src.channels,
    };
    return piece;
}

// Sets x, y and `whole`, which says that the vector does not hang over the row's end. A CPU leaves
// those that do for a second pass, since their code would push sums out of the registers.
#if ON_CPU
#define FOR_EACH_OWN_VECTOR(piece)                                                                \
    UNROLL for (int whole = 1; whole >= 0; whole--)                                               \
        for (int y = (piece).top, end = whole ? (piece).end / LANES * LANES : (piece).end; y < (piece).bottom; y++) \
            for (int x = whole ? (piece).first + WORKER * LANES : last_own_vector(piece); x < end; x += WORKERS * LANES)
#define LOAD_OWN(src, piece)                                                                      \
    (whole ? LOAD_AT(T, ROW(T, src, y) + x) : LOAD(T, ROW(T, src, y), x, (piece).end))
#define FOR_EACH_LANE(lane) _Pragma("nounroll") for (int lane = 0; lane < LANES; lane++)

// This work-item's first vector past the whole ones.
INLINE int last_own_vector(Piece piece)
{
    const int whole = (piece.end - piece.first) / LANES;
    return piece.first + (whole + modulo(WORKER - whole, WORKERS)) * LANES;
}
#else
#define FOR_EACH_OWN_VECTOR(piece)                                                                \
    for (int y = (piece).top; y < (piece).bottom; y++)                                            \
        for (int x = (piece).first + WORKER * LANES, whole; whole = x + LANES <= (piece).end, x < (piece).end; x += WORKERS * LANES)
#define LOAD_OWN(src, piece) LOAD(T, ROW(T, src, y), x, (piece).end)
#define FOR_EACH_LANE(lane) UNROLL for (int lane = 0; lane < LANES; lane++)
#endif

INLINE int channel_of(int lane, int channels)
{
    const uint sample = WORKER * LANES + lane;
    return channels == 3 ? sample % 3 : sample & (channels - 1);
}

#define LANES_INSIDE(type, count)                                                                 \
    (CONVERT(MASK(type), LANE_NUMBERS) < SPLAT(MASK(type), min(count, LANES)))

#define ADDED(a, b) ((a) + (b))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

// Sets this work-item's share of a field to `combine` over the lanes that see `channel`.
#define SHARE(shares, field, combine, start, type, vector, channel, channels)                     \
    {                                                                                             \
        type lanes[LANES];                                                                        \
        TO_LANES(type, lanes, vector);                                                            \
        s64 share = start;                                                                        \
        FOR_EACH_LANE(lane)                                                                       \
            share = channel_of(lane, channels) == (channel) ? combine(share, (s64)lanes[lane]) : share; \
        shares[(field) * SHARES_PITCH + WORKER] = share;                                          \
    }
#define SHARES_PITCH (MOST_WORKERS + 1)

// Combines the work-items' shares into `fields` numbers. With `extremes`, the first is a minimum
// and the second a maximum; all others are sums.
INLINE void publish(__global s64 *to, __local const s64 *shares, int fields, bool extremes)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int field = WORKER; field < fields; field += WORKERS) {
        __local const s64 *own = shares + field * SHARES_PITCH;
        s64 all = own[0];
        for (int worker = 1; worker < WORKERS; worker++) {
            const s64 share = own[worker];
            all = !extremes || field > 1 ? all + share : (share < all) == (field == 0) ? share : all;
        }
        to[field] = all;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
