// What the arithmetic kernels share. TERM says how the samples a and b combine.

#define TERM_FIRST 0
#define TERM_SUM 1
#define TERM_DIFFERENCE 2
#define TERM_PRODUCT 3
#define TERM_MIX 4
#define TERM_QUOTIENT 5

#define TERM_OF(a, b)                                                                             \
    (TERM == TERM_SUM          ? (a) + (b)                                                        \
     : TERM == TERM_DIFFERENCE ? (a) - (b)                                                        \
     : TERM == TERM_PRODUCT    ? (a) * (b)                                                        \
                               : (a))

// Oclgrind lacks the saturating and double-word instructions that its optimiser would make of a
// variable's uses.
#ifdef __SPIR__
#define UNMERGED volatile
#else
#define UNMERGED const
#endif

// An integer result in the type OUT.
#define FITTED(from, vector) (WRAPS ? CONVERT(OUT, vector) : SATURATE(OUT, from, vector))
