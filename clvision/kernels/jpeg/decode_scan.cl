// From a baseline JPEG's scan to its coefficients, with a work-item for each piece of the scan.
//
// Where a piece's first code begins is known only once the piece before it is decoded. But Huffman
// codes fall into step by themselves, so a wrong guess at a piece's start mostly ends in the right
// state (Weißenberger and Schmidt, arXiv:2111.09219). `find_starts` guesses, and decodes again each
// piece whose predecessor ended otherwise. `write_coefficients` then trusts none of that: unless the
// pieces join up into exactly the picture, the file is left to the host.
//
// A piece's loop drops a bit or a marker each time round, and the rounds are counted.
//
// Build options: GROUP, RUN_IN, PIECE_BYTES, MAX_ROUNDS.

#include "jpeg/picture.h"
#include "jpeg/bits.h"
#include "jpeg/huffman.h"

// A group also decodes the RUN_IN pieces before its own, so that it need not wait for another.
#define OWN_PIECES (GROUP - RUN_IN)

// What a stretch of the scan adds up to.
typedef struct {
    uint blocks, restarts;
    uint dc[3]; // the differences since its last restart
} Totals;

// A state is: bits of the next piece used << 16 | block of the unit << 8 | coefficient.
typedef struct {
    Totals totals;
    int start, end;
    int unused;
} Record;

INLINE Totals followed_by(Totals first, Totals second)
{
    Totals both = {first.blocks + second.blocks, first.restarts + second.restarts, {0, 0, 0}};
    UNROLL for (int c = 0; c < 3; c++)
        both.dc[c] = second.dc[c] + (second.restarts ? 0 : first.dc[c]);
    return both;
}

INLINE int count_pieces(PICTURE picture)
{
    return (picture->scan_bytes + PIECE_BYTES - 1) / PIECE_BYTES;
}

INLINE int signed_value(ulong bits, int size)
{
    const int value = (uint)(bits >> 32) >> 1 >> (31 - size);
    return value < (1 << size >> 1) ? value + 1 - (1 << size) : value;
}

// Adds the piece to `totals`, and gives its last state, or -1 for a fault. Faults count, and
// coefficients are written, only if it `is_final`; `totals` must then be of all that came before.
INLINE int decode_piece(PICTURE picture, __global const uchar *scan, __local const Decoder *decoders,
                        int piece, int start, Totals *totals, __global short *coefficients,
                        bool is_final)
{
    const int begin = piece * PIECE_BYTES, luma_blocks = picture->wide * picture->tall;
    const int blocks_in_unit = unit_blocks(picture);
    const uint all_blocks = picture->blocks;
    Bits bits = open_bits(scan, picture->scan_bytes, begin, begin + PIECE_BYTES, start >> 16);
    int block = start >> 8 & 255, index = start & 255;
    bool is_sound = true;
    while (has_own_bits(&bits)) {
        refill(&bits);
        const bool is_between_units = block == 0 && index == 0;
        if (bits.is_stopped && (bits.count == 0 || (is_between_units && is_padding(&bits)))) {
            drop_bits(&bits, bits.count);
            if (bits.at < bits.end) {
                is_sound &= take_marker(&bits) == 0xD0 + totals->restarts % 8 && is_between_units;
                totals->restarts++;
                is_sound &= picture->restart_blocks > 0 &&
                            totals->blocks == (ulong)totals->restarts * picture->restart_blocks;
                totals->dc[0] = totals->dc[1] = totals->dc[2] = block = index = 0;
            }
            continue;
        }
        const int component = max(block - luma_blocks + 1, 0);
        const int code = next_code(decoders + 2 * component + (index > 0), bits.buffer >> 48);
        const int length = code >> 8, zeros = code >> 4 & 15, size = code & 15;
        int value = signed_value(bits.buffer << length, size);
        is_sound &= drop_bits(&bits, length + size) && length != NO_CODE;
        if (index == 0) {
            UNROLL for (int c = 0; c < 3; c++)
                totals->dc[c] += c == component ? value : 0;
            value = component == 0 ? totals->dc[0] : component == 1 ? totals->dc[1] : totals->dc[2];
        } else {
            index += size || zeros == 15 ? zeros : 64;
        }
        if (is_final && value) {
            is_sound &= index < 64 && totals->blocks < all_blocks && value == (short)value;
            if (is_sound)
                coefficients[(size_t)totals->blocks * 64 + index] = value;
        }
        if (++index >= 64) {
            index = 0;
            block = block + 1 < blocks_in_unit ? block + 1 : 0;
            totals->blocks++;
        }
    }
    return is_final && !is_sound ? -1 : (bits.beyond - bits.count) << 16 | block << 8 | index;
}

// `records` has the status in its first place, then one for each piece, then one for each group.
__kernel void find_starts(__global const Picture *picture, __global const uchar *scan,
                          __global Record *records, __global int4 *coefficients)
{
    __local Decoder decoders[6];
    __local Totals all_totals[GROUP];
    __local int ends[GROUP], last_round_with_work;
    const int item = get_local_id(0), group = get_group_id(0), pieces = count_pieces(picture);
    const int piece = group * OWN_PIECES - RUN_IN + item;
    const bool exists = piece >= 0 && piece < pieces;
    const Totals nothing = {0, 0, {0, 0, 0}};

    const int items = (pieces + OWN_PIECES - 1) / OWN_PIECES * GROUP;
    for (int n = get_global_id(0); n < picture->blocks * 8; n += items)
        coefficients[n] = 0;
    if (item == 0)
        last_round_with_work = 0;
    prepare_decoders(decoders, picture);

    Totals totals = nothing;
    int start = 0, end = 0, next_start = 0;
    bool has_work = exists;
    for (int round = 0; round < MAX_ROUNDS && round <= last_round_with_work; round++) {
        if (has_work) {
            totals = nothing, start = next_start;
            end = decode_piece(picture, scan, decoders, piece, start, &totals, 0, false);
        }
        ends[item] = end;
        barrier(CLK_LOCAL_MEM_FENCE);
        next_start = item > 0 ? ends[item - 1] : 0;
        has_work = exists && next_start != start;
        if (has_work)
            atomic_max(&last_round_with_work, round + 1);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    all_totals[item] = totals;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item >= RUN_IN && exists) {
        const Record record = {totals, start, end, 0};
        records[1 + piece] = record;
    }
    if (item == 0) {
        totals = nothing;
        for (int own = RUN_IN; own < GROUP; own++)
            totals = followed_by(totals, all_totals[own]);
        records[1 + pieces + group].totals = totals;
        if (group == 0)
            *(__global int *)records = 0;
    }
}

// Each block's coefficients stay in the order of the file.
__kernel void write_coefficients(__global const Picture *picture, __global const uchar *scan,
                                 __global Record *records, __global short *coefficients)
{
    __local Decoder decoders[6];
    prepare_decoders(decoders, picture);
    const int piece = get_global_id(0), pieces = count_pieces(picture), group = piece / OWN_PIECES;
    if (piece < pieces) {
        Totals totals = {0, 0, {0, 0, 0}};
        for (int earlier = 0; earlier < group; earlier++)
            totals = followed_by(totals, records[1 + pieces + earlier].totals);
        for (int earlier = group * OWN_PIECES; earlier < piece; earlier++)
            totals = followed_by(totals, records[1 + earlier].totals);

        const int start = records[1 + piece].start, interval = picture->restart_blocks;
        int end = -1;
        if (start == (piece > 0 ? records[piece].end : 0))
            end = decode_piece(picture, scan, decoders, piece, start, &totals, coefficients, true);
        const bool is_complete = end == 0 && totals.blocks == picture->blocks &&
                                 totals.restarts == (interval ? (picture->blocks - 1) / interval : 0);
        if (end < 0 || (piece == pieces - 1 && !is_complete))
            leave_to_host((__global int *)records);
    }
}
