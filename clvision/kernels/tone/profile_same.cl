// The values stay; only their description changes.

INLINE VEC(T) STAGE(VEC(T) value)
{
    return value;
}
