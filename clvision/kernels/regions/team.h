// A team shares one row: a work-group of TEAM on a GPU, and a single work-item on a CPU.

#if TEAM == 1
#define MEMBER 0
#define TEAM_WAIT()
#define TEAM_SHARED(type, name) type name[1]
#define SHARED
#else
#define MEMBER ((int)get_local_id(0))
#define TEAM_WAIT() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define TEAM_SHARED(type, name) __local type name[TEAM]
#define SHARED __local
#endif

#define TEAM_NUMBER ((int)get_group_id(0))

// `*total` plus the counts of the members before this one; then adds all counts to `*total`.
// The whole team must call it.
INLINE u32 team_offset(SHARED u32 *sums, u32 count, u32 *total)
{
    u32 through = count;
    sums[MEMBER] = through;
#if TEAM > 1
    for (int step = 1; step < TEAM; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        through += MEMBER >= step ? sums[MEMBER - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[MEMBER] = through;
    }
#endif
    TEAM_WAIT();
    const u32 offset = *total + through - count;
    *total += sums[TEAM - 1];
    TEAM_WAIT();
    return offset;
}
