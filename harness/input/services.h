/* Reads a target's `services`. */
#ifndef IDEMRIG_INPUT_SERVICES_H
#define IDEMRIG_INPUT_SERVICES_H

#include "harness/input/scope.h"

/* A new object, with each service by name. */
json_t *services_read(struct node map);

/* Adds the placeholders that give each service's address. */
void services_offer(struct scope *scope, const json_t *services);

#endif
