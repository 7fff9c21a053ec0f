/* Reads a target's `services`. */
#ifndef IDEMRIG_INPUT_SERVICES_H
#define IDEMRIG_INPUT_SERVICES_H

#include "harness/input/node.h"

/* A new object, with each service by name. */
json_t *services_read(struct node map);

#endif
