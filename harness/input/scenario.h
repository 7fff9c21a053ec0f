/* Scenario files: the built-in ones and a target's own. */
#ifndef IDEMRIG_INPUT_SCENARIO_H
#define IDEMRIG_INPUT_SCENARIO_H

#include "harness/input/target.h"

/*
 * The scenarios for `target` in running order, as a new array; NULL on a bad file. They are those
 * of its kind, less any whose `only_with` names a setting that it lacks and any that its `only`
 * leaves out; or all, if it is NULL.
 * Each is an object with the texts "id", "kind", "group" (its folder, or own), "title", "why",
 * "fix" and "source" (its file as typed), and the arrays "after" and "cases".
 */
json_t *scenarios_load(const struct target *target, struct error *error);

#endif
