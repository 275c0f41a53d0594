// The larger (with LARGEST) or the smaller of two vectors of T.

#if LARGEST
#define EXTREME(a, b) MAX(T, a, b)
#else
#define EXTREME(a, b) MIN(T, a, b)
#endif

// Changes no result. Among floats that is NaN, which is passed over.
#if IS_FLOAT(T)
#define NEUTRAL SPLAT(T, NAN)
#else
#define NEUTRAL SPLAT(T, LARGEST ? LOWEST(T) : HIGHEST(T))
#endif
