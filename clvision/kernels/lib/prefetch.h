// Asks a CPU for the cache line at an address, which need not be valid. It foresees runs along rows
// by itself, but not steps from row to row.

#define CACHE_LINE 64

#if ON_CPU && (defined(__x86_64__) || defined(__aarch64__))
#define PREFETCH(address) __builtin_prefetch((const void *)(ulong)(address))
#else
#define PREFETCH(address)
#endif
