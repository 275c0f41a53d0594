// Runs a user's `sample` over the image. Their code is scalar, so on a CPU the speed rests on the
// vectoriser: the part of a row whose windows lie inside the image is a loop with no tests in it.

#if ON_CPU
#pragma clang attribute pop
#endif

#if BYTES(OUT) < 4
#define USER_INTEGER int
#else
#define USER_INTEGER long
#endif

// As ROUND_TO, for one value and without a call that would stop the vectoriser.
INLINE OUT user_rounded(float value)
{
#if IS_FLOAT(OUT)
    return value;
#else
    const float low = LOWEST(OUT), high = HIGHEST(OUT);
    value = IS_SIGNED(OUT) && value != value ? 0 : value > low ? value : low;
    value = value < high ? value : high;
    USER_INTEGER integer = (USER_INTEGER)value;
    if (!TRUNCATE)
        integer += (value - integer >= 0.5f) - (IS_SIGNED(OUT) && value - integer < -0.5f);
    return BYTES(OUT) == 4 && integer > HIGHEST(OUT) ? HIGHEST(OUT) : integer;
#endif
}

INLINE OUT user_result(Here here, long index, bool inside)
{
    here.index = index, here.x = (uint)index / CHANNELS, here.channel = (uint)index % CHANNELS;
    here.inside = inside;
    // Half of 1 is 0 unless `sample` returns a float. A whole result stays exact.
    if (IS_FLOAT(OUT) || (1 ? 1 : sample(here)) / 2 != 0)
        return user_rounded(sample(here));
    const long integer = sample(here);
    return integer < LOWEST(OUT) ? LOWEST(OUT) : integer > HIGHEST(OUT) ? HIGHEST(OUT) : (OUT)integer;
}

__kernel void user_kernel(VIEW_ARG(result), VIEW_ARG(image), VIEW_ARG(image2), VIEW_ARG(image3),
                          VIEW_ARG(image4), Border border, int top, int height,
                          __global int *strayed_anywhere, USER_PARAMETERS)
{
    const View dst = VIEW(result);
    const int samples = dst.width * CHANNELS;
    int strayed = 0;
    Here here = {
        0, 0, 0, dst.width, height, CHANNELS, white, {USER_ARGUMENTS},
        {VIEW(image), VIEW(image2), VIEW(image3), VIEW(image4)}, border, 0, 0, false, &strayed,
    };
    FOR_EACH_ROW(y, dst.height) {
        __global OUT *row = ROW(OUT, dst, y);
        here.row = y, here.y = top + y;
        const bool rows_inside = y >= BORDER_TOP && y + BORDER_BOTTOM < dst.height;
        const int begin = rows_inside ? min(BORDER_LEFT * CHANNELS, samples) : samples;
        const int end = max(samples - BORDER_RIGHT * CHANNELS, begin);
#if ON_CPU
#pragma clang loop vectorize(assume_safety)
        for (long index = begin; index < end; index++)
            row[index] = user_result(here, index, true);
#pragma clang loop vectorize(disable) unroll(disable)
        for (int n = 0; n < samples - (end - begin); n++) {
            const int index = n < begin ? n : n + end - begin;
            row[index] = user_result(here, index, false);
        }
#else
        FOR_EACH_PIXEL(index, samples)
            row[index] = index >= begin && index < end ? user_result(here, index, true)
                                                       : user_result(here, index, false);
#endif
    }
    if (strayed)
        atomic_or(strayed_anywhere, 1);
}
