/* Checks a store scenario for mistakes that its schema cannot find, such as a lone `commit`. */
#ifndef IDEMRIG_STORE_SCENARIO_H
#define IDEMRIG_STORE_SCENARIO_H

#include "harness/input/node.h"

/* A new reference to the lines of one case, as they were typed. */
json_t *store_read_actions(struct node block);

#endif
