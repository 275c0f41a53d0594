// Binary descriptors of corners, which turn with the image, and the nearest of them.
//
// Build options: RADIUS, within which a descriptor reads. Corners are further than that from the edge.

#define WORDS_EACH 4

// A corner's direction is that from it to the centroid of the brightness around it. Each bit says
// which of two pixels is darker; `pairs` has their offsets for a corner that points to the right.
__kernel void describe(__global ulong *descriptors, __global float *directions,
                       __global const int *corners, int count, VIEW_ARG(image),
                       __global const float4 *pairs, __global const int *half_widths)
{
    const int number = get_global_id(0);
    if (number >= count)
        return;
    const View src = VIEW(image);
    __global const uchar *centre = ROW(uchar, src, corners[2 * number + 1]) + corners[2 * number];
    int moment_x = 0, moment_y = 0;
    for (int y = -RADIUS; y <= RADIUS; y++) {
        const int reach = half_widths[y + RADIUS];
        int sum = 0;
        for (int x = -reach; x <= reach; x++) {
            const int value = centre[y * src.stride_y + x];
            sum += value, moment_x += x * value;
        }
        moment_y += y * sum;
    }
    const float x = moment_x || moment_y ? moment_x : 1, y = moment_y, size = sqrt(x * x + y * y);
    const float cosine = x / size, sine = y / size;
    directions[2 * number] = cosine, directions[2 * number + 1] = sine;

    const float4 turn = (float4)(-sine, sine, -sine, sine);
    centre -= (RADIUS + 1) * (src.stride_y + 1); // so that offsets are positive, and a cast rounds
    for (int word = 0; word < WORDS_EACH; word++) {
        ulong bits = 0;
        for (int bit = 0; bit < 64; bit++) {
            const float4 pair = pairs[64 * word + bit];
            const float4 at = pair * cosine + pair.yxwz * turn + (RADIUS + 1.5f);
            bits = bits << 1 | centre[(int)at.y * src.stride_y + (int)at.x]
                             < centre[(int)at.w * src.stride_y + (int)at.z];
        }
        descriptors[WORDS_EACH * number + word] = bits;
    }
}

// For each descriptor: which of the others is nearest, how many bits differ, and how many for the next.
__kernel void nearest_two(__global int *found, __global const ulong *descriptors, int count,
                          __global const ulong *others, int other_count)
{
    const int number = get_global_id(0);
    if (number >= count)
        return;
    ulong own[WORDS_EACH];
    UNROLL for (int word = 0; word < WORDS_EACH; word++)
        own[word] = descriptors[WORDS_EACH * number + word];
    int nearest = 0, least = 64 * WORDS_EACH, next = least;
    for (int other = 0; other < other_count; other++) {
        int differing = 0;
        UNROLL for (int word = 0; word < WORDS_EACH; word++)
            differing += popcount(own[word] ^ others[WORDS_EACH * other + word]);
        if (differing < least)
            next = least, least = differing, nearest = other;
        else if (differing < next)
            next = differing;
    }
    found[3 * number] = nearest, found[3 * number + 1] = least, found[3 * number + 2] = next;
}
