// A watershed on a map of heights, where 0 is outside. Every pixel climbs to a peak, and a peak's
// pixels are its basin. Basins then merge over their passes, all at once, in rounds.
//
// Basins are numbered in no fixed order, so nothing is decided by their numbers: ties go by
// `first`. In a VOLUME the views' frames are slices, and a row's number counts through them all.

#include "regions/bits.h"
#include "regions/forest.h"

// A pixel's link is the index of the pixel that it climbs to, or SETTLED plus its basin. Only the
// pixels that are inside have one.
#define SETTLED 0x80000000u
#define NONE 0xFFFFFFFFu

// Heights are positive floats, which are ordered as their bits are.
typedef struct {
    u32 peak;   // the greatest height; with markers, the marker, or 0 for none
    u32 first;  // the index of the first pixel
    u32 pass;   // the height of the highest pass to another basin
    u32 choice; // `first` of the basin to merge with
} Basin;

// Rows of links are padded to whole words.
INLINE int index_of(View view, int x, int y) { return y * words_in(view.width) * WORD + x; }

#define FOR_EACH_WORD(x, y, view)                                                                 \
    FOR_EACH_ROW(y, (view).height * (view).frames) FOR_EACH_STEP(x, (view).width, WORD)
#define WORD_OF(words, view, x, y) (words)[(size_t)(y) * words_in((view).width) + (x) / WORD]

// In raster order.
#define FOR_EACH_NEIGHBOUR(dx, dy, dz)                                                            \
    UNROLL for (int dz = -VOLUME; dz <= VOLUME; dz++) UNROLL for (int dy = -1; dy <= 1; dy++)     \
        UNROLL for (int dx = -1; dx <= 1; dx++) if (dx || dy || dz)

// The row that is dy below row y and dz behind it, or OUTSIDE.
INLINE int row_beside(View view, int y, int dy, int dz)
{
    const int z = VOLUME ? y / view.height : 0, within = y - z * view.height;
    const bool is_inside = (uint)(within + dy) < view.height && (uint)(z + dz) < view.frames;
    return is_inside ? y + dy + dz * view.height : OUTSIDE;
}

INLINE f32 height_at(View heights, int x, int row)
{
    return (uint)x < heights.width && row != OUTSIDE ? ROW(f32, heights, row)[x] : 0.0f;
}
