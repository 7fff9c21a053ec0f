/* The steps of one case of a store scenario, checked beyond what the schema can say. */
#ifndef IDEMRIG_STORE_SCENARIO_H
#define IDEMRIG_STORE_SCENARIO_H

#include "harness/input/node.h"

/* A new reference to them, as they were typed. */
json_t *store_read_actions(struct node block);

#endif
