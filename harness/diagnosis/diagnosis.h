/*
 * Turns the findings of a result (docs/results.md) into its causes. It needs nothing but the
 * result, so it serves a merge of shards as it does a run.
 */
#ifndef IDEMRIG_DIAGNOSIS_DIAGNOSIS_H
#define IDEMRIG_DIAGNOSIS_DIAGNOSIS_H

#include <jansson.h>

/* Labels each finding (inference.h), and describes the design of each write. */
void diagnosis_label(json_t *result);

/*
 * Adds "causes" to a labelled result, and gives each built-in scenario the fix of its cause.
 * Findings that are "known" give way to new ones.
 */
void diagnosis_list_causes(json_t *result);

/* The causes of an array of scenarios' results, as a new array of ids, the gravest first. */
json_t *diagnosis_name_causes(json_t *scenarios);

#endif
