// What the medians of a volume share. Its border is laid out, so any window can simply be read.

#include "lib/slices.h"
#include "morphology/median_key.h"

typedef VEC(ORDERED) Key;

INLINE Key key_beside(__global const T *window, long bytes)
{
    const Key bits = REINTERPRET(ORDERED, LOAD_BESIDE(T, window, bytes));
    return TO_ORDERED(bits, SPLAT(ORDERED, INT_MAX));
}

INLINE VEC(T) value_of(Key key) { return REINTERPRET(T, FROM_ORDERED(key)); }
