// Every compiler built-in and every instruction of one processor, each beside its portable form.
//
// Expects ON_CPU, PTX_ARCH (NVIDIA's generation, such as 90, or 0) and PORTABLE. The host sets
// PORTABLE when a build has failed, since compilers rename and retype these from version to version.

#if ON_CPU && !PORTABLE && defined(__AVX2__)
#define HAS_AVX2 1
#else
#define HAS_AVX2 0
#endif

// Whether this is a real CPU, with one address space, and not a simulator.
#if ON_CPU && !PORTABLE && (defined(__x86_64__) || defined(__aarch64__))
#define IS_NATIVE_CPU 1
#else
#define IS_NATIVE_CPU 0
#endif

#if ON_CPU
#define HAS_BUILTIN(name) (IS_NATIVE_CPU && __has_builtin(name))
#else
#define HAS_BUILTIN(name) 0
#endif

#if ON_CPU
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#else
#define LIKELY(condition) (condition)
#endif

// Asks for the cache line at an address, which need not be valid.
#if IS_NATIVE_CPU
#define PREFETCH(address) __builtin_prefetch((const void *)(ulong)(address))
#else
#define PREFETCH(address)
#endif

// PoCL's own floor is a dozen instructions.
#if HAS_BUILTIN(__builtin_elementwise_floor)
#define FLOOR __builtin_elementwise_floor
#else
#define FLOOR floor
#endif

// Clang's vectors, in which the CPU schedule is written. The GPU schedule is their portable form.
#if ON_CPU
#define CONVERT_VECTOR __builtin_convertvector
#define AS_TYPE __builtin_astype
#define SHUFFLE __builtin_shufflevector
#endif

// The rest are functions, whose names a user's own kernel must be free to take.
#ifndef HAS_USER_CODE

// ---- Bits

#if IS_NATIVE_CPU
INLINE int count_bits(uint bits) { return __builtin_popcount(bits); }
INLINE int lowest_bit(uint bits) { return __builtin_ctz(bits); }
#else
INLINE int count_bits(uint bits) { return popcount(bits); }
INLINE int lowest_bit(uint bits) { return popcount(bits ^ (bits - 1)) - 1; }
#endif

#if ON_CPU

// ---- AVX2: one instruction each

typedef uchar uchar32 __attribute__((ext_vector_type(32)));

// The built-ins take GCC's kind of vector.
typedef char X86Bytes __attribute__((vector_size(32)));
typedef uchar X86UnsignedBytes __attribute__((vector_size(32)));
typedef short X86Shorts __attribute__((vector_size(32)));
typedef ushort X86UnsignedShorts __attribute__((vector_size(32)));

// The upper half of each product.
INLINE ushort16 multiply_high(ushort16 a, ushort16 b)
{
#if HAS_AVX2 && __clang_major__ >= 22
    return as_ushort16(
        __builtin_ia32_pmulhuw256(AS_TYPE(a, X86UnsignedShorts), AS_TYPE(b, X86UnsignedShorts)));
#elif HAS_AVX2
    return as_ushort16(__builtin_ia32_pmulhuw256(AS_TYPE(a, X86Shorts), AS_TYPE(b, X86Shorts)));
#else
    return CONVERT_VECTOR(CONVERT_VECTOR(a, uint16) * CONVERT_VECTOR(b, uint16) >> 16, ushort16);
#endif
}

// The sum of the products of each two neighbouring lanes.
INLINE int8 multiply_add_pairs(short16 a, short16 b)
{
#if HAS_AVX2
    return __builtin_ia32_pmaddwd256(a, b);
#else
    const int16 products = CONVERT_VECTOR(a, int16) * CONVERT_VECTOR(b, int16);
    return products.even + products.odd;
#endif
}

// The sum of each eight bytes.
INLINE long4 sum_bytes(uchar32 bytes)
{
#if HAS_AVX2 && __clang_major__ >= 23
    const X86UnsignedBytes zeros = AS_TYPE((uchar32)0, X86UnsignedBytes);
    return as_long4(__builtin_ia32_psadbw256(AS_TYPE(bytes, X86UnsignedBytes), zeros));
#elif HAS_AVX2
    const X86Bytes zeros = AS_TYPE((uchar32)0, X86Bytes);
    return as_long4(__builtin_ia32_psadbw256(AS_TYPE(bytes, X86Bytes), zeros));
#else
    long4 sums = 0;
    for (int n = 0; n < 32; n++)
        sums[n / 8] += bytes[n];
    return sums;
#endif
}

// The top bit of each byte, the first lowest.
INLINE uint top_bits(uchar32 bytes)
{
#if HAS_AVX2
    return __builtin_ia32_pmovmskb256(AS_TYPE(bytes, X86Bytes));
#else
    uint bits = 0;
    UNROLL for (int n = 0; n < 32; n++)
        bits |= (uint)(bytes[n] >> 7) << n;
    return bits;
#endif
}

// The entry of a table of 16 at each index's lowest four bits; 0 where its top bit is set.
INLINE uchar32 look_up_bytes(uchar16 table, uchar32 indices)
{
#if HAS_AVX2
    const X86Bytes twice = AS_TYPE(as_long2(table).xyxy, X86Bytes);
    return AS_TYPE(__builtin_ia32_pshufb256(twice, AS_TYPE(indices, X86Bytes)), uchar32);
#else
    uchar32 entries;
    for (int n = 0; n < 32; n++)
        entries[n] = indices[n] & 0x80 ? 0 : table[indices[n] & 15];
    return entries;
#endif
}

// The integer nearest to the float root of each lane.
INLINE int8 nearest_roots(int8 squares)
{
    const float8 reals = CONVERT_VECTOR(squares, float8);
#if HAS_AVX2 && HAS_BUILTIN(__builtin_ia32_sqrtps256)
    return __builtin_ia32_cvtps2dq256(__builtin_ia32_sqrtps256(reals));
#elif HAS_AVX2 && HAS_BUILTIN(__builtin_elementwise_sqrt)
    return __builtin_ia32_cvtps2dq256(__builtin_elementwise_sqrt(reals));
#else
    return convert_int8_rte(sqrt(reals));
#endif
}

// Saturated to 16 bits, in the order: the low half of `a`, of `b`, the high half of `a`, of `b`.
INLINE short16 pack_saturated(int8 a, int8 b)
{
#if HAS_AVX2
    return __builtin_ia32_packssdw256(a, b);
#else
    return convert_short16_sat((int16)(a.lo, b.lo, a.hi, b.hi));
#endif
}

#else

// ---- What a GPU does to several small samples in a word. OpenCL C has no names for these, so on
// NVIDIA's they are spelt in PTX.

#define PTX(result, text, ...) __asm__(text ";" : "=r"(result) : __VA_ARGS__)

// Each hex digit of `picks` names a byte of the result: 0 to 3 are those of `a`, 4 to 7 of `b`.
INLINE uint pick_bytes(uint a, uint b, uint picks)
{
    uint word = 0;
#if PTX_ARCH
    PTX(word, "prmt.b32 %0, %1, %2, %3", "r"(a), "r"(b), "r"(picks));
#else
    UNROLL for (int n = 0; n < 4; n++)
        word |= ((picks >> 4 * n & 4 ? b : a) >> 8 * (picks >> 4 * n & 3) & 0xFF) << 8 * n;
#endif
    return word;
}

// The larger in each half of two words.
INLINE uint max_16x2(uint a, uint b, bool is_signed)
{
#if PTX_ARCH >= 90
    if (is_signed)
        PTX(a, "max.s16x2 %0, %1, %2", "r"(a), "r"(b));
    else
        PTX(a, "max.u16x2 %0, %1, %2", "r"(a), "r"(b));
    return a;
#else
    return is_signed ? as_uint(max(as_short2(a), as_short2(b)))
                     : as_uint(max(as_ushort2(a), as_ushort2(b)));
#endif
}

INLINE uint min_16x2(uint a, uint b, bool is_signed)
{
#if PTX_ARCH >= 90
    if (is_signed)
        PTX(a, "min.s16x2 %0, %1, %2", "r"(a), "r"(b));
    else
        PTX(a, "min.u16x2 %0, %1, %2", "r"(a), "r"(b));
    return a;
#else
    return is_signed ? as_uint(min(as_short2(a), as_short2(b)))
                     : as_uint(min(as_ushort2(a), as_ushort2(b)));
#endif
}

// `sum` plus each unsigned byte of `samples` times that signed byte of `weights`.
INLINE int dot_8x4(int sum, uint samples, uint weights)
{
#if PTX_ARCH >= 61
    PTX(sum, "dp4a.u32.s32 %0, %1, %2, %3", "r"(samples), "r"(weights), "r"(sum));
#else
    UNROLL for (int n = 0; n < 4; n++)
        sum += (uchar)(samples >> 8 * n) * (char)(weights >> 8 * n);
#endif
    return sum;
}

// `sum` plus each half of `samples` times one of the lowest two signed bytes of `weights`.
INLINE int dot_16x2(int sum, uint samples, uint weights, bool is_signed)
{
#if PTX_ARCH >= 61
    if (is_signed)
        PTX(sum, "dp2a.lo.s32.s32 %0, %1, %2, %3", "r"(samples), "r"(weights), "r"(sum));
    else
        PTX(sum, "dp2a.lo.u32.s32 %0, %1, %2, %3", "r"(samples), "r"(weights), "r"(sum));
#else
    UNROLL for (int n = 0; n < 2; n++) {
        const int sample = is_signed ? (short)(samples >> 16 * n) : (ushort)(samples >> 16 * n);
        sum += sample * (char)(weights >> 8 * n);
    }
#endif
    return sum;
}

// `sum` plus the upper half of `value` × `weight`. All are from 0 to 65535.
INLINE int add_high_product(int sum, int value, int weight)
{
#if PTX_ARCH
    // Small integers are also subnormal floats, whose last place is 1, so this rounds down.
    __asm__("fma.rm.f32 %0, %1, %2, %0;" : "+r"(sum) : "r"(value), "f"(weight * 0x1p-16f));
    return sum;
#else
    return sum + ((uint)value * (uint)weight >> 16);
#endif
}

// `word` moved up by two bytes, under which go the nearest roots of two squares, at most 255.
// No root of an integer, or of an eighth more, is near enough to a half for two ulps to matter.
INLINE uint push_byte_roots(uint word, uint high_square, uint low_square)
{
#if PTX_ARCH >= 75
    // As a subnormal float, a root has the bits of the nearest integer.
    float roots[2] = {high_square, low_square};
    UNROLL for (int n = 0; n < 2; n++)
        __asm__("sqrt.approx.ftz.f32 %0, %0; mul.f32 %0, %0, 0f00000001;" : "+f"(roots[n]));
    __asm__("cvt.pack.sat.u8.s32.b32 %0, %1, %2, %0;"
            : "+r"(word) : "r"(as_int(roots[0])), "r"(as_int(roots[1])));
    return word;
#else
    // Adding or taking away 2^23 converts faster than a GPU's own instructions do.
    const uint2 limited = min((uint2)(high_square, low_square), (uint2)(255 * 255));
    const float2 squares = as_float2(limited + 0x4B000000u) - 0x1p23f + 0.125f;
    const uint2 roots = as_uint2(squares * rsqrt(squares) + 0x1p23f) & 0xFF;
    return word << 16 | roots.x << 8 | roots.y;
#endif
}

#endif

#endif
