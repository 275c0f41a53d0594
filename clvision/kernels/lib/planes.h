// Interleaved pixels as a vector for each channel, and back.
//
// `planes` is an array of `channels` vectors and x, a multiple of LANES, counts pixels. `channels`
// must be known at build time, so that the moves between lanes become shuffles.

#define LOAD_PLANES(type, planes, channels, row, x, width)                                        \
    JOIN(load_planes_, type)(planes, channels, row, x, width)
#define STORE_PLANES(type, row, x, width, planes, channels)                                       \
    JOIN(store_planes_, type)(row, x, width, planes, channels)
#define INTERLEAVE(type, mixed, planes, channels) JOIN(interleave_, type)(mixed, planes, channels)

// Count the lanes of up to four vectors as one row. Lane `lane` of vector `n` then comes from:
#define PLANE_SOURCE(lane, n, channels) ((lane) * (channels) + (n))
#define INTERLEAVED_SOURCE(lane, n, channels)                                                     \
    (((n) * LANES + (lane)) % (channels) * LANES + ((n) * LANES + (lane)) / (channels))

#if ON_CPU
// The vector whose lanes come from `source(lane, ...)` of four vectors. A shuffle takes only two,
// and only constants, which is why these are macros.
#define PICK_LANES(four, source, ...)                                                             \
    SHUFFLE(JOINED(four[0], four[1]), JOINED(four[2], four[3]), EACH_LANE(source, __VA_ARGS__))
#define JOINED(a, b) SHUFFLE(a, b, EACH_LANE(LANE_FROM, 0), EACH_LANE(LANE_FROM, LANES))
#define LANE_FROM(lane, first) ((first) + (lane))
#endif

// Include "lib/planes.inc" with S defined, once for each sample type that is needed.
