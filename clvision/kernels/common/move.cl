// Many copies between two buffers at once. The launch's second axis goes through a table of moves,
// each of three numbers: to, from and length, in bytes that are multiples of 16. A negative `from`
// fills with the byte ~from.

__kernel void move(__global uint4 *to, __global const uint4 *from, __global const long *inbox,
                   int table)
{
    __global const long *own = inbox + table / 8 + 3 * get_group_id(1);
    const long target = own[0] / 16, source = own[1], length = own[2] / 16;
    for (long n = get_global_id(0); n < length; n += get_global_size(0))
        to[target + n] = source < 0 ? (uint4)((uint)~source * 0x01010101u) : from[source / 16 + n];
}
