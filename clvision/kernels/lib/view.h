// Strided views of one to four axes: x, y, channel and frame. A kernel declares one with
// VIEW_ARG(name), opens it with VIEW(name), and leaves address arithmetic to the macros here.

typedef struct {
    __global uchar *first;
    long stride_x, stride_y, stride_channel, stride_frame; // in bytes
    int width, height, channels, frames;
} View;

#define VIEW_ARG(name) __global uchar *name##_memory, long8 name##_layout
#define VIEW(name) open_view(name##_memory, name##_layout)

// device/arguments.py packs the layout.
INLINE View open_view(__global uchar *memory, long8 layout)
{
    const View view = {
        memory + layout.s0, layout.s1, layout.s2, layout.s3, layout.s4,
        (int)layout.s5, (int)layout.s6, (int)(layout.s7 & 0xFF), (int)(layout.s7 >> 8),
    };
    return view;
}

INLINE View frame_of(View view, int frame)
{
    view.first += frame * view.stride_frame;
    return view;
}

// One sample of any view, to read or assign.
#define SAMPLE(type, view, x, y, channel)                                                         \
    (*(__global type *)((view).first + (x) * (view).stride_x + (y) * (view).stride_y +            \
                        (channel) * (view).stride_channel))

// Row y of a packed view, as width × channels samples. The views that an op is handed are packed.
#define ROW(type, view, y) ((__global type *)((view).first + (y) * (view).stride_y))
