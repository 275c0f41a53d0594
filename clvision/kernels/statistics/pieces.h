// Reductions over pieces of an image. A work-group takes a piece, some rows of up to PIECE_WIDTH
// pixels, and writes a record of a few numbers for each channel; the host adds the pieces up.
//
// Workers take the row's vectors in turn. Where there are three channels their number is a multiple
// of 3, so each lane always sees the same channel and nothing has to be shuffled. A reduction goes:
//
//     __local s64 shares[SHARES_LENGTH(fields)];
//     Piece piece = own_piece(src, rows, shares);
//     FOR_EACH_WORKER(piece) {
//         FOR_EACH_OWN_VECTOR(x, y, is_full, piece)        // is_full: it ends inside the row
//             total += load_own(src, piece, x, y, is_full);
//         for each channel c {
//             share(piece, record, field, TOTAL, CONVERT(s64, total), c);    // for each field
//             publish(piece, record, fields, has_extremes);
//         }
//     }
//
// With `has_extremes`, the first field is a LEAST and the second a GREATEST. All others are TOTALs.

#define PIECE_WIDTH 32768

typedef struct {
    int number, top, bottom;
    int first, end; // samples of a row
    int channels, worker, workers;
    __local s64 *shares;
} Piece;

typedef enum { LEAST, GREATEST, TOTAL } Combine;

INLINE s64 combined(Combine how, s64 a, s64 b)
{
    return how == TOTAL ? a + b : (a < b) == (how == LEAST) ? a : b;
}

INLINE s64 neutral(Combine how) { return how == TOTAL ? 0 : how == LEAST ? LONG_MAX : LONG_MIN; }

INLINE int channel_of(int lane, int worker, int channels)
{
    const uint sample = worker * LANES + lane;
    return channels == 3 ? sample % 3 : sample & (channels - 1);
}

// True in the first `count` lanes.
INLINE VEC(MASK(T)) first_lanes(int count)
{
    return CONVERT(MASK(T), LANE_NUMBERS) < SPLAT(MASK(T), min(count, LANES));
}

#if ON_CPU
#include "statistics/pieces_cpu.h"
#else
#include "statistics/pieces_gpu.h"
#endif

INLINE Piece own_piece(View src, int rows, __local s64 *shares)
{
    const int left = (int)get_group_id(1) * PIECE_WIDTH, top = (int)get_group_id(0) * rows;
    const Piece piece = {
        .number = get_group_id(0) * get_num_groups(1) + get_group_id(1),
        .top = top,
        .bottom = min(top + rows, src.height),
        .first = left * src.channels,
        .end = min(left + PIECE_WIDTH, src.width) * src.channels,
        .channels = src.channels,
        .worker = get_local_id(0),
        .workers = worker_count(src.channels),
        .shares = shares,
    };
    return piece;
}
