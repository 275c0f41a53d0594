// Whether a comparison holds in any lane. On a CPU the vector must have the default 32 bytes.

#if HAS_AVX2
#define ANY(mask) (top_bits(AS_TYPE(mask, uchar32)) != 0)
#elif ON_CPU
#define ANY(mask)                                                                                 \
    ({ const ulong4 words_ = AS_TYPE(mask, ulong4);                                               \
       (words_.s0 | words_.s1 | words_.s2 | words_.s3) != 0; })
#else
#define ANY(mask) any(mask)
#endif
