/* A target's named mutants, each checked against the files that it edits. */
#ifndef IDEMRIG_MUTANTS_CATALOGUE_H
#define IDEMRIG_MUTANTS_CATALOGUE_H

#include "harness/input/target.h"
#include "mutants/mutant.h"

/* Whether the target names a folder of mutants, or has the usual one with some in it. */
bool catalogue_exists(const struct target *target);

/*
 * Adds every mutant to `mutants`, by name. Edits must stay within `roots` (tree.h), and ids must be
 * among `scenarios`. Release the list with mutants_release, on failure too.
 */
bool catalogue_load(const struct target *target, const struct list *roots, const json_t *scenarios,
                    struct list *mutants, struct error *error);

#endif
