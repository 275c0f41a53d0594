// What a user's file is written against; docs/own-operations.md describes it. user_schedule.h
// comes after that file and calls its `sample`.

#define MAX_IMAGES 4
#define MAX_ARGS 16

typedef struct {
    int x, y, channel;
    int width, height, channels;
    float white;
    float args[MAX_ARGS];

    // Not for users. Where `inside` is set at build time, a read is a plain load.
    View views[MAX_IMAGES];
    Border border;
    int row;
    long index;
    bool inside;
    int *strayed;
} Here;

// A read beyond the declared border would depend on how the image is tiled, so it is reported.
// For offsets that are known at build time, the test costs nothing.
INLINE bool strays(const Here *here, int image, int dx, int dy, int channel)
{
    const bool stray = dx < -BORDER_LEFT || dx > BORDER_RIGHT || dy < -BORDER_TOP ||
                       dy > BORDER_BOTTOM || (uint)image >= IMAGES ||
                       (channel != here->channel && (uint)channel >= CHANNELS);
    *here->strayed |= stray;
    return stray;
}

// Every read of a user's code has its own copy of this, which would make a CPU's build slow.
#if ON_CPU
RARELY_CALLED __attribute__((const))
#else
INLINE
#endif
int mapped_index(int index, int size, int rule)
{
    return border_index(index, size, (Border)(rule));
}

// --border-value has the first image's type, so outside the others the constant is 0.
#define DEFINE_READ(number, type, count)                                                          \
    INLINE type read_image##number(const Here *here, int dx, int dy, int channel)                 \
    {                                                                                             \
        const View view = here->views[number];                                                    \
        const long index = count == CHANNELS ? here->index + (channel - here->channel) : here->x; \
        if (here->inside)                                                                         \
            return ROW(type, view, here->row + dy)[index + dx * count];                           \
        const int x = mapped_index(here->x + dx, view.width, here->border.s0);                    \
        const int y = mapped_index(here->row + dy, view.height, here->border.s0);                 \
        if (x == OUTSIDE || y == OUTSIDE)                                                         \
            return number ? 0 : BORDER_VALUE(type, here->border, channel);                        \
        return ROW(type, view, y)[x * count + (count > 1 ? channel : 0)];                         \
    }

DEFINE_READ(0, T, CHANNELS)
DEFINE_READ(1, T2, CHANNELS2)
DEFINE_READ(2, T3, CHANNELS3)
DEFINE_READ(3, T4, CHANNELS4)

#define READ_AS(type, here, image, dx, dy, channel)                                               \
    (strays(&here, image, dx, dy, channel) ? (type)0                                              \
     : image == 0                          ? (type)read_image0(&here, dx, dy, channel)            \
     : image == 1                          ? (type)read_image1(&here, dx, dy, channel)            \
     : image == 2                          ? (type)read_image2(&here, dx, dy, channel)            \
                                           : (type)read_image3(&here, dx, dy, channel))

INLINE float image_at(Here here, int image, int dx, int dy, int channel)
{
    return READ_AS(float, here, image, dx, dy, channel);
}

INLINE long whole_image_at(Here here, int image, int dx, int dy, int channel)
{
    return READ_AS(long, here, image, dx, dy, channel);
}

INLINE float at(Here here, int dx, int dy) { return image_at(here, 0, dx, dy, here.channel); }

INLINE long whole_at(Here here, int dx, int dy)
{
    return whole_image_at(here, 0, dx, dy, here.channel);
}

#if ON_CPU
// Only inlined does a user's code become one loop that the compiler can vectorise.
#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)
#endif
