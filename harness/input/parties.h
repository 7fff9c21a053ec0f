/* The other parties to a write, which the harness plays: `editors` and `provider`. */
#ifndef IDEMRIG_INPUT_PARTIES_H
#define IDEMRIG_INPUT_PARTIES_H

#include "harness/input/node.h"

/*
 * Each becomes a route in `settings`: the write that involves the party, whose "effects" include
 * one that the party itself counts, and whose "party" holds the rest of the block.
 */
void parties_read(struct node target, json_t *settings);

#endif
