/* The steps of one case of a scenario, checked beyond what the schema can say. */
#ifndef IDEMRIG_INPUT_STEPS_H
#define IDEMRIG_INPUT_STEPS_H

#include "harness/input/node.h"

/* A new array, in which whatever may be a list is one. */
json_t *steps_read(struct node block);

/* A word or a list of them, as a new array. */
json_t *words_read(struct node node);

#endif
