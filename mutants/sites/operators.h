/* The faults that can be put at one node. docs/mutation.md lists them. */
#ifndef IDEMRIG_MUTANTS_SITES_OPERATORS_H
#define IDEMRIG_MUTANTS_SITES_OPERATORS_H

#include "mutants/sites/syntax.h"

/* Adds to `sites` an {"operator", "start", "end", "replacement"} for each. */
void operators_apply(const struct node *node, json_t *sites);

/* Whether the node stands where a statement may. */
bool node_is_statement(const struct node *node);

#endif
