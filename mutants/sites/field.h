/* The faults of this field that lie in C's own code, and not in a string. */
#ifndef IDEMRIG_MUTANTS_SITES_FIELD_H
#define IDEMRIG_MUTANTS_SITES_FIELD_H

#include "mutants/sites/syntax.h"

/* As operators_apply. `text` is the node's. */
void field_apply(const struct node *node, const char *text, json_t *sites);

#endif
