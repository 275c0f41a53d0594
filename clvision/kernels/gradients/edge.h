// Canny's passes hand on a gradient as one signed number: its strength, with its direction in the
// lowest two bits. A strength that is a float is its bits, which sort as the floats do.

#define DIRECTION_BITS 3
#define ACROSS 0
#define DOWN_RIGHT 1
#define DOWN_LEFT 2
#define DOWN 3
