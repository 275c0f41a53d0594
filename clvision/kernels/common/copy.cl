// Copies between views. `copy_rows` needs packed rows and moves them as bytes, whatever their type;
// `copy_strided` takes any two views of T, a pixel at a time.
//
// Build options: T.

__kernel void copy_rows(VIEW_ARG(result), VIEW_ARG(image), int row_bytes)
{
    const View dst = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, dst.height)
        FOR_EACH_VECTOR(x, row_bytes) {
            PREFETCH_AHEAD(ROW(u8, src, y) + x, LANES);
            PREFETCH_AHEAD(ROW(u8, dst, y) + x, LANES);
            STORE(u8, ROW(u8, dst, y), x, row_bytes, LOAD(u8, ROW(u8, src, y), x, row_bytes));
        }
}

__kernel void copy_strided(VIEW_ARG(result), VIEW_ARG(image))
{
    for (int frame = 0; frame < VIEW(result).frames; frame++) {
        const View dst = frame_of(VIEW(result), frame), src = frame_of(VIEW(image), frame);
        FOR_EACH_ROW(y, dst.height)
            FOR_EACH_PIXEL(x, dst.width)
                for (int channel = 0; channel < dst.channels; channel++)
                    SAMPLE(T, dst, x, y, channel) = SAMPLE(T, src, x, y, channel);
    }
}
