// One picture over another of the same size.

#include "layout/overlay.inc"
