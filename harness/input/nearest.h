/* "Did you mean ...?" Start with the word as typed, offer every known word, then read `best`. */
#ifndef IDEMRIG_INPUT_NEAREST_H
#define IDEMRIG_INPUT_NEAREST_H

#include <stddef.h>

struct nearest {
    const char *typed;
    const char *best; /* borrowed from an offer; NULL while none is close enough to be meant */
    size_t distance;
};

void nearest_offer(struct nearest *nearest, const char *known);

#endif
