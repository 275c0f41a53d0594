// The channels of IMAGES images, one after another.

#define APPEND(pixel, channels)                                                                   \
    UNROLL for (int c = 0; c < channels; c++)                                                     \
        *out++ = pixel[c];

INLINE void STAGE(VEC(T) *out, const VEC(T) *first, const VEC(T) *second
#if IMAGES > 2
                  , const VEC(T) *third
#endif
#if IMAGES > 3
                  , const VEC(T) *fourth
#endif
)
{
    APPEND(first, CHANNELS)
    APPEND(second, CHANNELS2)
#if IMAGES > 2
    APPEND(third, CHANNELS3)
#endif
#if IMAGES > 3
    APPEND(fourth, CHANNELS4)
#endif
}
