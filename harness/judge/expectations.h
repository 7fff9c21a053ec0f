/*
 * Which of a scenario's expectations were put to the test, and which of those went red: an object
 * of booleans, true for red, whose names are a step's line and its clause, as in "7 expect".
 */
#ifndef IDEMRIG_JUDGE_EXPECTATIONS_H
#define IDEMRIG_JUDGE_EXPECTATIONS_H

#include <jansson.h>
#include <stdbool.h>

/* Both make `*tested` if it is NULL. Red stands. */

/* Notes nothing unless the step has that clause. Returns `is_met`. */
bool expectations_note(json_t **tested, const json_t *step, const char *clause, bool is_met);
void expectations_add(json_t **tested, const json_t *more);

#endif
