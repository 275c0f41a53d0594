// Stores LANES pixels that a work-item holds interleaved, as STORED_CHANNELS vectors of STORED.
// Define both before this file. A kernel that is launched by over_vectors then goes:
//
//     __local Staged staging[STAGING_LENGTH];
//     FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(x, width)
//         put_pixels(staging, dst, width, x, y, vectors);
//     flush_pixels(staging, dst);    // every work-item must get here

#if ON_CPU || STORED_CHANNELS == 1

typedef uchar Staged;
#define STAGING_LENGTH 1

INLINE void put_pixels(__local Staged *staging, View dst, int width, int x, int y,
                       const VEC(STORED) *vectors)
{
    UNROLL for (int n = 0; n < STORED_CHANNELS; n++)
        STORE(STORED, ROW(STORED, dst, y), x * STORED_CHANNELS + n * LANES,
              width * STORED_CHANNELS, vectors[n]);
}

INLINE void flush_pixels(__local const Staged *staging, View dst) {}

#else

// A GPU takes up to five times as long if neighbouring work-items do not write neighbouring
// vectors, so the vectors change hands in local memory.
#define LARGEST_GROUP 128
typedef WORDS(STORED) Staged;
#define STAGING_LENGTH (ROWS * LARGEST_GROUP * STORED_CHANNELS)

// Where the group's vectors of row y begin in the staging array.
INLINE int staged_row(int y)
{
    return ((y - FIRST_ROW) * LARGEST_GROUP + get_local_id(1) * get_local_size(0)) * STORED_CHANNELS;
}

INLINE void put_pixels(__local Staged *staging, View dst, int width, int x, int y,
                       const VEC(STORED) *vectors)
{
    __local Staged *own = staging + staged_row(y) + get_local_id(0) * STORED_CHANNELS;
    UNROLL for (int n = 0; n < STORED_CHANNELS; n++)
        own[n] = JOIN(as_, WORDS(STORED))(vectors[n]);
}

INLINE void flush_pixels(__local const Staged *staging, View dst)
{
    const int samples = dst.width * STORED_CHANNELS;
    const int first = get_group_id(0) * get_local_size(0) * STORED_CHANNELS;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_EACH_ROW(y, dst.height)
        UNROLL for (int n = 0; n < STORED_CHANNELS; n++) {
            const int vector = n * get_local_size(0) + get_local_id(0), x = (first + vector) * LANES;
            if (x < samples)
                STORE(STORED, ROW(STORED, dst, y), x, samples,
                      REINTERPRET(STORED, staging[staged_row(y) + vector]));
        }
}

#endif
