/* Loads a target of any kind, and the scenarios that suit it: built-in ones and its own. */
#ifndef IDEMRIG_KINDS_LOAD_H
#define IDEMRIG_KINDS_LOAD_H

#include "harness/input/target.h"

/* NULL, with file, line and column in `error`, on any mistake that can be seen before a run. */
struct target *target_load(const char *path, struct error *error);

/*
 * The scenarios for `target` in running order, as a new array; NULL on a bad file. They are those
 * of its kind, less any whose `only_with` names a setting that it lacks and any that its `only`
 * leaves out; or all, if it is NULL. Each has the form that scenario_read gives.
 */
json_t *scenarios_load(const struct target *target, struct error *error);

#endif
