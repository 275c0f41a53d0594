// Between samples of T and the floats in which they are interpolated. T is f32 or has up to 16 bits.
//
//   WIDENED(vector)        VEC(T) as floats
//   BIASED(vector, bias)   floats within T's range, which NARROWED will round: to nearest if `bias`
//                          is about 0.5, and towards zero if it is about 0
//   NARROWED(vector)       such floats as VEC(T)

#if IS_FLOAT(T)
#define BIASED(value, bias) (value)
#elif IS_SIGNED(T)
#define BIASED(value, bias) WITHIN_TYPE((bias) < 0.5f ? (value) : FLOOR((value) + (bias)))
#else
#define BIASED(value, bias) WITHIN_TYPE((value) + (bias))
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

// A GPU converts small integers at an eighth of its speed, so their bits are put into a float.
#if ON_CPU || IS_SIGNED(T)
#define WIDENED(vector) CONVERT(f32, vector)
#else
#define WIDENED(vector) (REINTERPRET(f32, CONVERT(u32, vector) | 0x4B000000u) - 0x1p23f)
#endif

#if IS_FLOAT(T)
#define NARROWED(vector) (vector)
#else
#define NARROWED(vector) CONVERT(T, CONVERT(s32, vector))
#endif
