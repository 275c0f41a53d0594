// Whether a comparison holds in any lane. On a CPU the vector must have the default 32 bytes.

#if ON_CPU && defined(__AVX2__)
#define ANY(mask) (__builtin_ia32_pmovmskb256(__builtin_astype(mask, Bytes32)) != 0)
typedef char Bytes32 __attribute__((vector_size(32)));
#elif ON_CPU
#define ANY(mask)                                                                                 \
    ({ const ulong4 words_ = __builtin_astype(mask, ulong4);                                      \
       (words_.s0 | words_.s1 | words_.s2 | words_.s3) != 0; })
#else
#define ANY(mask) any(mask)
#endif
