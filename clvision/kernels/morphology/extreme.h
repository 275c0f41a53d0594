// The larger (with LARGEST) or the smaller of two vectors of T, or of two pairs (lib/pairs.h).

#if LARGEST
#define EXTREME(a, b) MAX(T, a, b)
#define EXTREME_HALVES max_halves
#else
#define EXTREME(a, b) MIN(T, a, b)
#define EXTREME_HALVES min_halves
#endif

// Changes no result. Among floats that is NaN, which is passed over.
#if IS_FLOAT(T)
#define NEUTRAL SPLAT(T, NAN)
#else
#define NEUTRAL SPLAT(T, LARGEST ? LOWEST(T) : HIGHEST(T))
#endif
