/* What has changed since a git revision, uncommitted work included. */
#ifndef IDEMRIG_MUTANTS_CHANGES_H
#define IDEMRIG_MUTANTS_CHANGES_H

#include "harness/base/error.h"
#include "mutants/mutant.h"

/*
 * The ids of those `mutants` with an edit on a changed line, as a
 * new array. `folder` is the target's. NULL if git fails.
 */
json_t *changes_choose(const struct list *mutants, const char *folder, const char *revision,
                       struct error *error);

#endif
