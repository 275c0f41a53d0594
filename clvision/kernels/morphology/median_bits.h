// A median from the bit planes of median_slice.h, a bit at a time from the top. The candidates
// are the window's pixels that agree with the median so far. If more of them have the next bit set
// than may still lie above the median, it has that bit too. One word deals with 32 candidates.
//
// A quad of 2×2 results reads the same words. `masks` has the window, as such words, for each of
// the four. On a CPU, the lanes of a Word are the eight quads of 16 columns.

#include "morphology/median_slice.h"

#if ON_CPU
typedef VEC(u32) Word;
#define QUADS LANES
#else
typedef uint Word;
#define QUADS 1
#endif

// The first word that the quads from column x and row 2 FIRST_ROW read.
INLINE __global const uint *first_word(View planes, int channels, int channel, int x)
{
    return ROW(uint, planes, planes.height / channels * channel + FIRST_ROW) + (long)(x / 16) * BITS;
}

// The 16 columns from each quad's own, `down` pairs of rows and `across` words further on.
INLINE Word plane_word(View planes, __global const uint *first, int x, int across, int down, int bit)
{
    __global const uint *at = first + down * (planes.stride_y / 4) + across * BITS + bit;
#if ON_CPU
    const Word shift = CONVERT(u32, LANE_NUMBERS) * 4;
    return (Word)at[0] >> shift | (Word)at[BITS] << 1 << (31 - shift);
#else
    return (uint)(upsample(at[BITS], at[0]) >> x % 16 * 2);
#endif
}

// All bits set if the median lacks this bit, which `ones` candidates have.
INLINE Word decide(Word *key, Word *above, Word ones)
{
#if ON_CPU
    const Word lacks = REINTERPRET(u32, REINTERPRET(s32, ones - *above - 1) >> 31);
#else
    const Word lacks = ones <= *above ? ~0u : 0;
#endif
    *above -= ones & lacks;
    *key = 2 * *key + 1 + lacks;
    return lacks;
}

// Result `corner` of each quad.
INLINE void store_keys(View dst, int x, int channel, int corner, Word key)
{
    const int y = 2 * FIRST_ROW + corner / 2;
    uint keys[QUADS];
#if ON_CPU
    TO_LANES(u32, keys, key);
#else
    keys[0] = key;
#endif
    x += corner % 2;
    if (y < dst.height)
        for (int n = 0; n < QUADS && x < dst.width; n++, x += 2)
            ROW(T, dst, y)[x * dst.channels + channel] = from_key(keys[n]);
}
