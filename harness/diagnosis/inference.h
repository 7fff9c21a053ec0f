/*
 * Gives findings their causes. It reads their evidence and the habits that all trials showed, and
 * never a scenario's id.
 */
#ifndef IDEMRIG_DIAGNOSIS_INFERENCE_H
#define IDEMRIG_DIAGNOSIS_INFERENCE_H

#include <jansson.h>

/* The habits (judge/habits.h) of an array of scenarios' results together, as a new object. */
json_t *inference_habits(const json_t *scenarios);

/*
 * Sets "severity", "likelihood" and "cause" on each finding of those scenarios, which are of one
 * write. A finding that fits no cause gets none.
 */
void inference_label(const json_t *scenarios);

/* Orders two labelled findings, or two causes: the graver first, and then the likelier. */
int inference_compare(const json_t *one, const json_t *other);
int inference_compare_severity(const json_t *one, const json_t *other);

#endif
