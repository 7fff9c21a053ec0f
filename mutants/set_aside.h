/* The file of generated mutants that no test is expected to detect: a map from id to reason. */
#ifndef IDEMRIG_MUTANTS_SET_ASIDE_H
#define IDEMRIG_MUTANTS_SET_ASIDE_H

#include "harness/input/document.h"
#include "harness/input/target.h"
#include "mutants/mutant.h"

/* `*file` is NULL if the target names none. Otherwise the caller frees it, on failure too. */
bool set_aside_load(const struct target *target, struct document **file, struct error *error);

/* Sets `set_aside` of the mutants that the file names. Fails on an entry that names none. */
bool set_aside_apply(const struct document *file, const struct list *mutants, struct error *error);

#endif
