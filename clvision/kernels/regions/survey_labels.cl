// A first look at labels, which tells how large their table must be.

#include "regions/tally.h"

// The highest label, the complement of the lowest, and a bound on how many there are.
__kernel void survey_labels(__global u32 *survey, VIEW_ARG(labels))
{
    const View labels = VIEW(labels);
    u32 highest = 0, lowest = ~0u, changes = 0, previous = 0;
    FOR_EACH_STEP(x, labels.width, WORD) {
        FOR_EACH_PIECE(labels, x, y, label, bits) {
            highest = max(highest, label), lowest = min(lowest, label);
            changes += label != previous;
            previous = label;
        }
    }
    if (changes) {
        raise_to(survey, highest);
        raise_to(survey + 1, ~lowest);
        atomic_add(survey + 2, changes);
    }
}
