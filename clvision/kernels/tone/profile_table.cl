// Looks colours up in a cube of SIDE entries a side, with blue changing fastest. A cube of 256 has
// the result for every 8-bit colour. A smaller one has floats from 0 to 1, between which the four
// corners of a tetrahedron are weighed.
//
// Build options: T, CHANNELS (1 or 3), OUT_CHANNELS, SIDE.

#if SIDE == 256
typedef u8 Entry;

INLINE void convert(__global T *to, __global const T *from, __global const u8 *cube, float white)
{
    cube += ((from[0] * SIDE + from[1 % CHANNELS]) * SIDE + from[2 % CHANNELS]) * OUT_CHANNELS;
    UNROLL for (int c = 0; c < OUT_CHANNELS; c++)
        to[c] = cube[c];
}
#else
typedef f32 Entry;

INLINE void convert(__global T *to, __global const T *from, __global const f32 *cube, float white)
{
    const int steps[3] = {SIDE * SIDE * OUT_CHANNELS, SIDE * OUT_CHANNELS, OUT_CHANNELS};
    float parts[3];
    UNROLL for (int c = 0; c < 3; c++) {
        const float value = from[c % CHANNELS] / white;
        const float place = (value > 0.0f ? value < 1.0f ? value : 1.0f : 0.0f) * (SIDE - 1);
        const int cell = place < SIDE - 2 ? (int)place : SIDE - 2;
        parts[c] = place - cell;
        cube += cell * steps[c];
    }
    // The way to the far corner leads along the largest part first, and the smallest last.
    const float r = parts[0], g = parts[1], b = parts[2];
    const bool r_first = r >= g && r >= b, b_last = b <= g && b <= r;
    const float most = r_first ? r : g >= b ? g : b, least = b_last ? b : g <= r ? g : r;
    const float middle = r + g + b - most - least;
    const int far = steps[0] + steps[1] + steps[2];
    const int second = r_first ? steps[0] : g >= b ? steps[1] : steps[2];
    const int third = far - (b_last ? steps[2] : g <= r ? steps[1] : steps[0]);
    UNROLL for (int c = 0; c < OUT_CHANNELS; c++) {
        const float value = cube[c] * (1.0f - most) + cube[second + c] * (most - middle)
                          + cube[third + c] * (middle - least) + cube[far + c] * least;
        to[c] = (T)(value * white + (IS_FLOAT(T) ? 0.0f : 0.5f));
    }
}
#endif

__kernel void look_up(VIEW_ARG(result), VIEW_ARG(image), __global const Entry *cube, float white)
{
    const View dst = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(start, dst.width) {
        const int end = start + LANES < dst.width ? start + LANES : dst.width;
        for (int x = start; x < end; x++)
            convert(ROW(T, dst, y) + x * OUT_CHANNELS, ROW(T, src, y) + x * CHANNELS, cube, white);
    }
}
