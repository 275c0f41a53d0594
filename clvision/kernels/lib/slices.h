// A volume is a view whose frames are its slices. Launch over its height × its frames.

// Neighbouring work-items take one row of neighbouring slices, which read much the same rows.
#define FOR_EACH_SLICE_ROW(y, z, view)                                                            \
    FOR_EACH_ROW(row_, (view).height * (view).frames)                                             \
        for (int y = row_ / (view).frames, z = row_ - y * (view).frames, once_ = 1; once_; once_ = 0)

#define SLICE_ROW(type, view, y, z) ROW(type, frame_of(view, z), y)

// The host applies the border rule along y and z, and lists the rows and slices that it comes to.
// If either is OUTSIDE, this is a null pointer, as BORDERED_ROW is for a row of the constant.
#define LISTED_ROW(type, view, y, z)                                                              \
    ((y) == OUTSIDE || (z) == OUTSIDE ? (__global type *)0 : SLICE_ROW(type, view, y, z))

// The vector at sample x of a LISTED_ROW.
#define LOAD_LISTED(type, row, x, view, border)                                                   \
    (LIKELY(row) ? LOAD(type, row, x, (view).width * (view).channels)                             \
                 : LOAD_BORDERED(type, row, x, (view).width, (view).channels, border))

// In a volume whose border is laid out: the vector that lies `bytes` on from `pointer`.
#define LOAD_BESIDE(type, pointer, bytes)                                                         \
    LOAD_AT(type, (__global const type *)((__global const uchar *)(pointer) + (bytes)))
