// What the host has read of a JPEG's header; io/formats/jpeg_gpu/decode.py packs it.
//
// The scan is a series of units (MCUs), row by row. A unit is `wide` × `tall` blocks of luma, and
// then, if there is colour, one block each of Cb and Cr.

typedef struct {
    uchar counts[16]; // of the codes of each length
    uchar symbols[256];
} HuffmanTable;

// One component's samples, as the inverse transform leaves them.
typedef struct {
    int offset, pitch;
    int block_size; // 8, or less for a reduced size
} Plane;

typedef struct {
    int scan_bytes, blocks, restart_blocks;
    int components, wide, tall, units_across;
    Plane planes[3];
    int chroma_width, chroma_height;
    int shift_x, shift_y;   // a chroma sample covers 2^shift pixels
    int smooth_x, smooth_y; // whether it is then interpolated, and not repeated
    ushort steps[3][64];    // of quantisation
    HuffmanTable tables[6]; // DC and AC, for each component
} Picture;

#define PICTURE __global const Picture *

INLINE int unit_blocks(PICTURE picture)
{
    return picture->wide * picture->tall + picture->components - 1;
}

// The host then decodes the file, and gives its result or its error.
INLINE void leave_to_host(__global int *status) { atomic_or(status, 1); }
