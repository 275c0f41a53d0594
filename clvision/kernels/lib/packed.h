// What a GPU can do to several small samples in a word with one instruction. OpenCL C has no names
// for these, so on NVIDIA's, whose generation the host gives as PTX_ARCH, they are spelt in PTX.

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

#define LOW_HALVES(a, b) pick_bytes(a, b, 0x5410)
#define HIGH_HALVES(a, b) pick_bytes(a, b, 0x7632)

#if IS_SIGNED(T)
#define PTX_KIND "s"
#define HALVES short2
#else
#define PTX_KIND "u"
#define HALVES ushort2
#endif

// The larger and the smaller in each half.
#if PTX_ARCH >= 90
#define OF_HALVES(word, function) PTX(word, #function "." PTX_KIND "16x2 %0, %1, %2", "r"(a), "r"(b))
#else
#define OF_HALVES(word, function) word = as_uint(function(JOIN(as_, HALVES)(a), JOIN(as_, HALVES)(b)))
#endif

INLINE uint max_halves(uint a, uint b)
{
    OF_HALVES(a, max);
    return a;
}

INLINE uint min_halves(uint a, uint b)
{
    OF_HALVES(a, min);
    return a;
}

// `sum` plus each T of `samples` times a signed byte of `weights`, from the lowest.
INLINE int add_products(int sum, uint samples, uint weights)
{
#if PTX_ARCH >= 61 && BYTES(T) == 1
    PTX(sum, "dp4a.u32.s32 %0, %1, %2, %3", "r"(samples), "r"(weights), "r"(sum));
#elif PTX_ARCH >= 61
    PTX(sum, "dp2a.lo." PTX_KIND "32.s32 %0, %1, %2, %3", "r"(samples), "r"(weights), "r"(sum));
#else
    UNROLL for (int n = 0; n < 4 / BYTES(T); n++)
        sum += (T)(samples >> 8 * BYTES(T) * n) * (s8)(weights >> 8 * n);
#endif
    return sum;
}
