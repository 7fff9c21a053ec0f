/* Reads a target's `server`. */
#ifndef IDEMRIG_INPUT_SERVER_H
#define IDEMRIG_INPUT_SERVER_H

#include "harness/input/node.h"

/* From the whole target, whose top level may hold `start_timeout`. A new object. */
json_t *server_read(struct node target);

#endif
