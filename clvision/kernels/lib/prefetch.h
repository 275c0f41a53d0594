// Asks a CPU for the cache line at an address, which need not be valid. It does not foresee steps
// from row to row, nor look far enough along one: a kernel that only streams gains up to a fifth.

#define CACHE_LINE 64

#if ON_CPU && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((const void *)(ulong)(address))
#else
#define PREFETCH(address)
#endif

// For a loop that goes through memory in order, `count` elements at a time.
#define PREFETCH_AHEAD(pointer, count)                                                            \
    UNROLL for (int byte_ = 0; byte_ < (count) * sizeof *(pointer); byte_ += CACHE_LINE)          \
        PREFETCH((ulong)(pointer) + 1024 + byte_)
