/* Which {{placeholders}} a target may use, and where. */
#ifndef IDEMRIG_INPUT_PLACEHOLDERS_H
#define IDEMRIG_INPUT_PLACEHOLDERS_H

#include "harness/input/node.h"

/* Rejects any that would have no value, and notes each {{port.NAME}} in its program's "ports". */
void placeholders_check(struct node target, json_t *settings);

#endif
