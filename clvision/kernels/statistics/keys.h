// Integers that are in the order of the samples they stand for: an integer is its own key, and
// a float's is its bits with the sign applied. Both zeros have the key 0, and NaNs lie beyond the
// infinities. ops/common/keys.py is the host's side.

#if IS_FLOAT(T)
#define KEY s32
#define INFINITE_KEY 0x7F800000
#define SIGNED_BITS(bits) ((bits) < 0 ? -((bits) & INT_MAX) : (bits))
#define KEY_OF(sample) SIGNED_BITS(as_int(sample))
#define KEYS_OF(vector) SIGNED_BITS(REINTERPRET(s32, vector))
#else
#define KEY T
#define KEY_OF(sample) (sample)
#define KEYS_OF(vector) (vector)
#endif
