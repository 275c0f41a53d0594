// A cost is a squared distance, of the type COST: s32 where that is exact, or f32.

#if IS_FLOAT(COST)
#define FAR INFINITY
#else
#define FAR (1 << 30)
#endif
