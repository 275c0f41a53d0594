// Several samples of T in a 32-bit word, for the GPU schedule.

#define LOW_HALVES(a, b) pick_bytes(a, b, 0x5410)
#define HIGH_HALVES(a, b) pick_bytes(a, b, 0x7632)

// The larger and the smaller in each half.
INLINE uint max_halves(uint a, uint b) { return max_16x2(a, b, IS_SIGNED(T)); }
INLINE uint min_halves(uint a, uint b) { return min_16x2(a, b, IS_SIGNED(T)); }

// `sum` plus each T of `samples` times a signed byte of `weights`, from the lowest.
INLINE int add_products(int sum, uint samples, uint weights)
{
    return BYTES(T) == 1 ? dot_8x4(sum, samples, weights)
                         : dot_16x2(sum, samples, weights, IS_SIGNED(T));
}
