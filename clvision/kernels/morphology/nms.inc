// `value`, unless the highest of its neighbours before it in raster order, or after it, beats it.

#define UNLESS_BEATEN(value, before, after)                                                       \
    (((before) > (value)) | ((after) >= (value)) ? SPLAT(T, IS_FLOAT(T) ? 0 : LOWEST(T)) : (value))
