// Sums under weights that are known at build time. Those of 0 cost nothing, and hide a NaN.

// WEIGH(total, term, 1, 2, 1) declares `total`; `term` is a VEC(SUM) expression in the index `n`.
#define WEIGH(total, term, ...)                                                                   \
    VEC(SUM) total = SPLAT(SUM, 0);                                                               \
    {                                                                                             \
        const int weights[] = {__VA_ARGS__}, last = sizeof weights / sizeof(int) - 1;             \
        UNROLL for (int near = 0; 2 * near <= last; near++) {                                     \
            const int far = last - near, weight = weights[near];                                  \
            if (weight == 0)                                                                      \
                continue;                                                                         \
            int n = near;                                                                         \
            VEC(SUM) pair = term;                                                                 \
            n = far;                                                                              \
            /* The weights are symmetric, or antisymmetric. */                                    \
            if (far != near)                                                                      \
                pair = weights[far] == weight ? pair + (term) : pair - (term);                    \
            total += pair * (SUM)weight;                                                          \
        }                                                                                         \
    }
