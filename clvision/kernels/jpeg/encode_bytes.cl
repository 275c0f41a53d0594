// Joins the slots of encode_blocks.cl into a JPEG's scan, with a zero stuffed after each 0xFF.
// A group takes the bytes that begin in one slot: first to count them, and then to write them.
//
// Build options: GROUP, SLOT_WORDS.

typedef struct {
    __global const uint *words;
    int bits;
    uint next; // the first word of the slot that follows
} Slot;

INLINE uint byte_at(Slot slot, int bit)
{
    const uint second = bit / 32 < slot.bits / 32 ? slot.words[bit / 32 + 1] : ~0u;
    const uint byte = upsample(slot.words[bit / 32], second) >> (56 - bit % 32) & 255;
    const int own = slot.bits - bit;
    return own < 8 ? byte & ~(~slot.next >> (24 + own)) : byte;
}

// Of all work-items' values, and in `before` of those before this one. All must call it.
INLINE uint group_sum(__local uint *values, uint own, uint *before)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint sum = 0;
    for (int other = 0; other < GROUP; other++) {
        *before = other == get_local_id(0) ? sum : *before;
        sum += values[other];
    }
    return sum;
}

// Of the values of the groups before this one; it may wrap round.
INLINE uint sum_of_earlier(__local uint *shared, __global const int *values)
{
    uint own = 0, unused = 0;
    for (int n = get_local_id(0); n < get_group_id(0); n += GROUP)
        own += values[n];
    return group_sum(shared, own, &unused);
}

// Without `writes`, it sets `sizes`: each slot's bytes, or -1 for one that was too long.
__kernel void stuff(__global uchar *scan, __global int *sizes, __global const uint *slots,
                    __global const int *slot_bits, int count, int writes)
{
    __local uint shared[GROUP];
    const int item = get_local_id(0), number = get_group_id(0);
    const bool fits = slot_bits[number] / 32 < SLOT_WORDS;
    __global const uint *words = slots + (size_t)number * SLOT_WORDS;
    const Slot slot = {words, fits ? slot_bits[number] : 0, number + 1 < count ? words[SLOT_WORDS] : ~0u};

    const int first_bit = -sum_of_earlier(shared, slot_bits) % 8;
    const int bytes = (slot.bits - first_bit + 7) / 8, share = (bytes + GROUP - 1) / GROUP;
    const int begin = min(item * share, bytes), end = min(begin + share, bytes);
    uint own = end - begin, at = 0;
    for (int n = begin; n < end; n++)
        own += byte_at(slot, first_bit + 8 * n) == 0xFF;
    const uint size = group_sum(shared, own, &at);
    at += sum_of_earlier(shared, writes ? sizes : slot_bits);
    if (!writes && item == 0)
        sizes[number] = fits ? size : -1;
    for (int n = begin; writes && n < end; n++) {
        const uint byte = byte_at(slot, first_bit + 8 * n);
        scan[at++] = byte;
        if (byte == 0xFF)
            scan[at++] = 0;
    }
}
