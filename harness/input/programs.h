/* What a target starts or attaches to. */
#ifndef IDEMRIG_INPUT_PROGRAMS_H
#define IDEMRIG_INPUT_PROGRAMS_H

#include "harness/input/node.h"

/* Adds "services", "server" and "workers" to `settings`, each with its "ports" still empty. */
void programs_read(struct node target, json_t *settings);

#endif
