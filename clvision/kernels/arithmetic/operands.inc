// Opens a stage whose second operand is an image or, for TERM_FIRST, absent.

#include "arithmetic/term.h"

#if TERM == TERM_FIRST
#define OPERANDS VEC(T) a
#define SECOND a
#else
#define OPERANDS VEC(T) a, VEC(T2) b
#define SECOND b
#endif
