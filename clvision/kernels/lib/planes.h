// Interleaved pixels as a vector for each channel, and back.
//
// `planes` is an array of `channels` vectors and x, a multiple of LANES, counts pixels. `channels`
// must be known at build time, so that the moves between lanes become shuffles.

#define LOAD_PLANES(type, planes, channels, row, x, width)                                        \
    JOIN(load_planes_, type)(planes, channels, row, x, width)
#define STORE_PLANES(type, row, x, width, planes, channels)                                       \
    JOIN(store_planes_, type)(row, x, width, planes, channels)
#define INTERLEAVE(type, mixed, planes, channels) JOIN(interleave_, type)(mixed, planes, channels)

#if ON_CPU
// Four vectors are a pair of pairs; `index(lane, extra)` picks from all of them.
#define PAIR_LANES(lane, first) ((first) + (lane))
#define PAIR(a, b)                                                                                \
    __builtin_shufflevector(a, b, EACH_LANE(PAIR_LANES, 0), EACH_LANE(PAIR_LANES, LANES))
#define PICK(from, index, extra)                                                                  \
    __builtin_shufflevector(PAIR(from[0], from[1]), PAIR(from[2], from[3]), EACH_LANE(index, extra))
#else
#define PICK_LANE(lane, index_and_extra) PICK_LANE_OF(lane, UNPACK index_and_extra)
#define UNPACK(index, extra) index, extra
#define PICK_LANE_OF(lane, both) PICK_LANE_BY(lane, both)
#define PICK_LANE_BY(lane, index, extra) lanes[index(lane, extra)]
#define PICK(from, index, extra) (VEC(S))(EACH_LANE(PICK_LANE, (index, extra)))
#endif

// `which` is channels × 4 + the vector being made.
#define SPLIT_INDEX(lane, which) ((lane) * ((which) / 4) + (which) % 4)
#define MERGED_AT(lane, which) ((which) % 4 * LANES + (lane))
#define MERGE_INDEX(lane, which)                                                                  \
    (MERGED_AT(lane, which) % ((which) / 4) * LANES + MERGED_AT(lane, which) / ((which) / 4))

#define PERMUTE(to, from, channels, index)                                                        \
    if (channels == 1) {                                                                          \
        to[0] = from[0];                                                                          \
    } else if (channels == 2) {                                                                   \
        to[0] = PICK(from, index, 8), to[1] = PICK(from, index, 9);                               \
    } else if (channels == 3) {                                                                   \
        to[0] = PICK(from, index, 12), to[1] = PICK(from, index, 13);                             \
        to[2] = PICK(from, index, 14);                                                            \
    } else {                                                                                      \
        to[0] = PICK(from, index, 16), to[1] = PICK(from, index, 17);                             \
        to[2] = PICK(from, index, 18), to[3] = PICK(from, index, 19);                             \
    }

// Include "lib/planes.inc" with S defined, once for each sample type that is needed.
