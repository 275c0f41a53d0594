// An interpolated value as a T, from a float or a vector of floats.
//
// `bias` is about 0.5 to round to nearest and about 0 to truncate. The result is still a float,
// within T's range, and converting it drops the fraction. T has at most 16 bits, or is f32.

#if IS_FLOAT(T)
#define BIASED(value, bias) (value)
#elif IS_SIGNED(T)
#define BIASED(value, bias) WITHIN_TYPE((bias) < 0.5f ? (value) : FLOOR((value) + (bias)))
#else
#define BIASED(value, bias) WITHIN_TYPE((value) + (bias))
#endif

// PoCL's own floor is a dozen instructions.
#define FLOOR floor
#if ON_CPU && defined(__x86_64__)
#if __has_builtin(__builtin_elementwise_floor)
#undef FLOOR
#define FLOOR __builtin_elementwise_floor
#endif
#endif

#if ON_CPU
#define WITHIN_TYPE(value)                                                                        \
    ({                                                                                            \
        __typeof__(value) biased_ = (value), low_ = LOWEST(T), high_ = HIGHEST(T);                \
        biased_ = biased_ > low_ ? biased_ : low_;                                                \
        biased_ < high_ ? biased_ : high_;                                                        \
    })
#else
#define WITHIN_TYPE(value) fmin(fmax(value, (float)LOWEST(T)), (float)HIGHEST(T))
#endif

#if IS_FLOAT(T)
#define NARROWED(vector) (vector)
#else
#define NARROWED(vector) CONVERT(T, CONVERT(s32, vector))
#endif
