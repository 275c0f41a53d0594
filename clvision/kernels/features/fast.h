// FAST-9's arithmetic, for `Pixels` with the functions LARGER and SMALLER.
//
// A corner's score is its strength + 1: the largest margin by which nine neighbouring pixels of the
// ring all lie on one side of the centre. That is a maximum of minima, and needs no branch. Most
// pixels never get that far: any arc of nine holds one of each opposite pair, so two pairs, and then
// two more, rule out each side.

#define RADIUS 3

// Reads pixel n of the ring, and the one opposite, with the kernel's TAP(dx, dy).
#define OPPOSITE(n, dx, dy) ring[n] = TAP(dx, dy), ring[n + 8] = TAP(-(dx), -(dy))
#define READ_AXES OPPOSITE(0, 0, -3), OPPOSITE(4, 3, 0)
#define READ_DIAGONALS OPPOSITE(2, 2, -2), OPPOSITE(6, 2, 2)
#define READ_REST OPPOSITE(1, 1, -3), OPPOSITE(3, 3, -1), OPPOSITE(5, 3, 1), OPPOSITE(7, 1, 3)

// By the pairs n and n + 4, no arc is all above the first of these, or all below the second.
#define BRIGHT_BOUND(n) SMALLER(LARGER(ring[n], ring[n + 8]), LARGER(ring[n + 4], ring[n + 12]))
#define DARK_BOUND(n) LARGER(SMALLER(ring[n], ring[n + 8]), SMALLER(ring[n + 4], ring[n + 12]))

// The `outer` extreme, over all arcs of nine, of each arc's `inner` extreme. Two neighbouring arcs
// share eight pixels, and those are built from pairs and fours.
#define BEST_ARC(best, inner, outer)                                                              \
    {                                                                                             \
        Pixels two[8], four[8];                                                                   \
        UNROLL for (int n = 0; n < 8; n++)                                                        \
            two[n] = inner(ring[2 * n + 1], ring[(2 * n + 2) % 16]);                              \
        UNROLL for (int n = 0; n < 8; n++)                                                        \
            four[n] = inner(two[n], two[(n + 1) % 8]);                                            \
        UNROLL for (int n = 0; n < 8; n++) {                                                      \
            const Pixels eight = inner(four[n], four[(n + 2) % 8]);                               \
            best = outer(best, inner(eight, outer(ring[2 * n], ring[(2 * n + 9) % 16])));         \
        }                                                                                         \
    }

INLINE Pixels score_of(const Pixels *ring, Pixels centre)
{
    Pixels brightest = centre, darkest = centre;
    BEST_ARC(brightest, SMALLER, LARGER)
    BEST_ARC(darkest, LARGER, SMALLER)
    return LARGER(brightest - centre, centre - darkest);
}

// A bit for each lane of the vector at x whose ring lies within the row.
INLINE uint lanes_with_ring(int x, int width)
{
    const int before = max(RADIUS - x, 0), count = clamp(width - RADIUS - x, 0, LANES);
    return (uint)((1ul << count) - 1) & ~0u << before;
}
