// Union-find that many work-items may use at once. A parent is always lower than its child, so a
// set's root is its lowest member, whatever the order of the unions.

// OpenCL 1.2 has no atomic load or store. On real processors an aligned word is one; the portable
// target promises nothing, so there it is spelt out.
#ifdef __SPIR__
#define PEEK(pointer) atomic_or(pointer, 0)
#define POKE(pointer, value) atomic_xchg(pointer, value)
#else
#define PEEK(pointer) (*(volatile __global u32 *)(pointer))
#define POKE(pointer, value) (*(volatile __global u32 *)(pointer) = (value))
#endif

// Most offers change nothing, and a read is cheaper than an atomic.
INLINE void lower_to(__global u32 *least, u32 offer)
{
    if (offer < PEEK(least))
        atomic_min(least, offer);
}

INLINE void raise_to(__global u32 *most, u32 offer)
{
    if (offer > PEEK(most))
        atomic_max(most, offer);
}

// Shortens the path as it goes. A racing write can only put one ancestor in place of another.
INLINE u32 find_root(__global u32 *parents, u32 node)
{
    u32 parent = PEEK(parents + node);
    for (u32 above; (above = PEEK(parents + parent)) != parent; node = parent, parent = above)
        POKE(parents + node, above);
    return parent;
}

// With `alone`, no other work-item is uniting these sets.
INLINE void unite(__global u32 *parents, u32 a, u32 b, bool alone)
{
    for (;;) {
        a = find_root(parents, a);
        b = find_root(parents, b);
        const u32 low = a < b ? a : b, high = a < b ? b : a;
        if (alone) {
            POKE(parents + high, low);
            return;
        }
        if (a == b || atomic_cmpxchg(parents + high, high, low) == high)
            return;
    }
}
