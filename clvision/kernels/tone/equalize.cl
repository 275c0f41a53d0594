// A channel's table for `equalize`, from its histogram: a work-group takes a channel, and each
// work-item a run of values.
//
// Build options: T, GROUP.

#define VALUES (1 << 8 * BYTES(T))
#define RUN (VALUES / GROUP)

__kernel void make_table(__global T *tables, __global const u32 *histograms, int white)
{
    __local u32 sums[GROUP], darkest[GROUP];
    const int item = get_local_id(0), first = (int)get_group_id(0) * VALUES + item * RUN;
    u32 own = 0, first_count = 0;
    for (int n = 0; n < RUN; n++) {
        own += histograms[first + n];
        first_count = first_count ? first_count : own;
    }
    sums[item] = own, darkest[item] = first_count;
    barrier(CLK_LOCAL_MEM_FENCE);

    u32 total = 0, so_far = 0, left_out = 0;
    for (int other = 0; other < GROUP; other++) {
        so_far = other == item ? total : so_far;
        total += sums[other];
        left_out = left_out ? left_out : darkest[other];
    }
    total -= left_out;
    for (int n = 0; n < RUN; n++) {
        so_far += histograms[first + n];
        const u64 brighter = sub_sat(so_far, left_out);
        tables[first + n] = total ? (brighter * white + total / 2) / total : min(item * RUN + n, white);
    }
}
