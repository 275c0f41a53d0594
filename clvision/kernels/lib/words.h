// Samples of T packed in an array of 32-bit words, for the GPU schedule. A GPU gives each byte a
// register of its own, and keeps an array in registers only while no index into it varies.

#define VECTOR_WORDS (LANES * BYTES(T) / 4)
#define SAMPLE_BITS (8 * BYTES(T))
#define WORD_SAMPLES (4 / BYTES(T))

// The aligned vector at `from`.
INLINE void load_words(uint *words, __global const T *from)
{
    const WORDS(T) vector = *(__global const WORDS(T) *)from;
#if VECTOR_WORDS == 1
    *words = vector;
#elif VECTOR_WORDS == 2
    vstore2(vector, 0, words);
#elif VECTOR_WORDS == 4
    vstore4(vector, 0, words);
#elif VECTOR_WORDS == 8
    vstore8(vector, 0, words);
#else
    vstore16(vector, 0, words);
#endif
}

INLINE VEC(T) vector_of(const uint *words)
{
#if VECTOR_WORDS == 1
    return REINTERPRET(T, *words);
#elif VECTOR_WORDS == 2
    return REINTERPRET(T, vload2(0, words));
#elif VECTOR_WORDS == 4
    return REINTERPRET(T, vload4(0, words));
#elif VECTOR_WORDS == 8
    return REINTERPRET(T, vload8(0, words));
#else
    return REINTERPRET(T, vload16(0, words));
#endif
}

// `index` must be known at build time.
INLINE T get_sample(const uint *words, int index)
{
    const uint bits = words[index / WORD_SAMPLES] >> index % WORD_SAMPLES * SAMPLE_BITS;
    return IS_FLOAT(T) ? (T)as_float(bits) : (T)bits;
}

// `index` may vary; `count`, the array's length, may not.
INLINE void set_sample(uint *words, int count, uint index, T value)
{
    const uint shift = index % WORD_SAMPLES * SAMPLE_BITS;
    const uint mask = ~0u >> (32 - SAMPLE_BITS) << shift;
    const uint bits = (IS_FLOAT(T) ? as_uint((float)value) : (uint)value) << shift & mask;
    UNROLL for (int n = 0; n < count; n++)
        words[n] = n == index / WORD_SAMPLES ? (words[n] & ~mask) | bits : words[n];
}
