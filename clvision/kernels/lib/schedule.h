// Who computes what. A work-item has ROWS rows from FIRST_ROW. A CPU wants long runs, so there it
// walks their whole length; a GPU wants neighbours side by side, so there it takes one place.
// Launch with over_vectors or over_pixels. Work-items past the last row must return.

#define FIRST_ROW ((int)get_global_id(1) * ROWS)

#if ON_CPU
#define FOR_EACH_STEP(x, count, step) for (int x = 0; x < (count); x += (step))
#else
#define FOR_EACH_STEP(x, count, step)                                                             \
    for (int x = (int)get_global_id(0) * (step), once = x < (count); once; once = 0)
#endif

// x is the first of LANES samples. The last vector of a row may hang over its end.
#define FOR_EACH_VECTOR(x, samples) FOR_EACH_STEP(x, samples, LANES)
#define FOR_EACH_PIXEL(x, width) FOR_EACH_STEP(x, width, 1)

#define FOR_EACH_ROW(y, height)                                                                   \
    for (int y = FIRST_ROW; y < FIRST_ROW + ROWS && y < (height); y++)
