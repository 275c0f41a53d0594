// Stores LANES pixels that a work-item holds interleaved, as `channels` vectors.
//
// A GPU takes up to five times as long if neighbouring work-items do not write neighbouring
// vectors, so there they change hands in local memory. A kernel that is launched by over_vectors
// has BEGIN_PIXELS, then PUT_PIXELS within FOR_EACH_ROW and FOR_EACH_VECTOR, and then END_PIXELS,
// which every work-item must reach.

#define STORE_EACH(type, dst, x, y, vectors, channels, samples)                                   \
    UNROLL for (int n_ = 0; n_ < (channels); n_++)                                                \
        STORE(type, ROW(type, dst, y), (x) * (channels) + n_ * LANES, samples, (vectors)[n_])

#if ON_CPU

#define BEGIN_PIXELS(type, channels)
#define PUT_PIXELS STORE_EACH
#define END_PIXELS(type, dst, channels, samples)

#else

#define LARGEST_GROUP 128
#define HELD(y, channels)                                                                         \
    (held_ + (((y) - FIRST_ROW) * LARGEST_GROUP + get_local_id(1) * get_local_size(0)) * (channels))

#define BEGIN_PIXELS(type, channels)                                                              \
    __local WORDS(type) held_[(channels) > 1 ? ROWS * LARGEST_GROUP * (channels) : 1]

#define PUT_PIXELS(type, dst, x, y, vectors, channels, samples)                                   \
    if ((channels) == 1) {                                                                        \
        STORE_EACH(type, dst, x, y, vectors, 1, samples);                                         \
    } else                                                                                        \
        UNROLL for (int n_ = 0; n_ < (channels); n_++)                                            \
            HELD(y, channels)[get_local_id(0) * (channels) + n_] = JOIN(as_, WORDS(type))((vectors)[n_])

#define END_PIXELS(type, dst, channels, samples)                                                  \
    if ((channels) > 1) {                                                                         \
        barrier(CLK_LOCAL_MEM_FENCE);                                                             \
        FOR_EACH_ROW(y_, dst.height) UNROLL for (int n_ = 0; n_ < (channels); n_++) {             \
            const int own_ = n_ * get_local_size(0) + get_local_id(0);                            \
            const int x_ = (get_group_id(0) * get_local_size(0) * (channels) + own_) * LANES;     \
            if (x_ < (samples))                                                                   \
                STORE(type, ROW(type, dst, y_), x_, samples,                                      \
                      REINTERPRET(type, HELD(y_, channels)[own_]));                               \
        }                                                                                         \
    }

#endif
