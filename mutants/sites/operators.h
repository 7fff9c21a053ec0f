/* The faults that can be put at one node. docs/operators.md lists them. */
#ifndef IDEMRIG_MUTANTS_SITES_OPERATORS_H
#define IDEMRIG_MUTANTS_SITES_OPERATORS_H

#include "harness/base/text.h"
#include "mutants/sites/syntax.h"

/*
 * Adds to `sites` an {"operator", "start", "end", "replacement"} for each. For its description one
 * may also have the "term" that is changed, what that "does" or "term_becomes", and its
 * "statement".
 */
void operators_apply(const struct node *node, json_t *sites);

/* Adds one, whose replacement is given by the format. */
void sites_add(json_t *sites, const char *name, struct span span, const char *format, ...)
    PRINTF_LIKE(4);

/* Whether the node stands where a statement may. */
bool node_is_statement(const struct node *node);

#endif
