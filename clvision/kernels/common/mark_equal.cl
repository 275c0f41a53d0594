// Marks the pixels of a plane that equal `value`, or, with `invert`, those that do not.
//
// Build options: T.

#include "lib/compact.h"

__kernel void mark_equal(VIEW_ARG(result), VIEW_ARG(image), T value, int invert)
{
    const View marks = VIEW(result), src = VIEW(image);
    FOR_EACH_ROW(y, src.height) FOR_EACH_VECTOR(x, src.width) {
        const uint bits = LANE_BITS(LOAD(T, ROW(T, src, y), x, src.width) == value);
        STORE_MARKS(marks, x, y, invert ? ~bits : bits);
    }
}
