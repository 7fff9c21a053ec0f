/* One scenario file, in the form that the engine reads. */
#ifndef IDEMRIG_INPUT_SCENARIO_H
#define IDEMRIG_INPUT_SCENARIO_H

#include "harness/input/builtin.h"
#include "harness/input/kind.h"

/*
 * From a file that has passed its kind's schema; mistakes are rejected on their nodes. A new object
 * with the texts "id", "kind", "group" (its folder, or own), "title", "why", "fix" and "source"
 * (the file as typed), the number "order", and the arrays "after" and "cases".
 */
json_t *scenario_read(struct node root, const struct kind *kind, const struct builtin *file,
                      const char *group);

/* Whether it is a search, and has no steps of its own to play. */
bool scenario_explores(const json_t *scenario);

/* Whether a write's settings have what a scenario's `only_with`, which may be NULL, points at. */
bool setting_is_set(const json_t *settings, const char *pointer);

#endif
