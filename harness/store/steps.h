/* The steps of one case of a store scenario, checked beyond what the schema can say. */
#ifndef IDEMRIG_STORE_STEPS_H
#define IDEMRIG_STORE_STEPS_H

#include "harness/input/node.h"

/* A new reference to them, as they were typed. */
json_t *store_steps_read(struct node block);

#endif
