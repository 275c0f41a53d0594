// A CPU does not foresee steps from row to row, nor look far enough along one: with PREFETCH, a
// kernel that only streams gains up to a fifth.

#define CACHE_LINE 64

// For a loop that goes through memory in order, `count` elements at a time.
#define PREFETCH_AHEAD(pointer, count)                                                            \
    UNROLL for (int byte_ = 0; byte_ < (count) * sizeof *(pointer); byte_ += CACHE_LINE)          \
        PREFETCH((ulong)(pointer) + 1024 + byte_)
