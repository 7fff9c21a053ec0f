/*
 * A baseline's known findings: an array of entries. Each has a "scenario", a "rule" and a "reason".
 * With a "place" it names one finding, "about" included. Without, it is broad: it covers every
 * place, and every "about" unless it has one. With "sometimes" it is never stale.
 */
#ifndef IDEMRIG_RUNNER_CHECK_KNOWN_H
#define IDEMRIG_RUNNER_CHECK_KNOWN_H

#include <jansson.h>
#include <stdbool.h>

/* Whether a baseline's entry names this scenario, and its "write" if it has one. */
bool entry_is_about(const json_t *entry, const json_t *scenario);

/* The entry that covers a finding of the scenario most closely, or NULL. Borrowed. */
json_t *known_find(const json_t *entries, const json_t *scenario, const json_t *finding);

/* Whether the target has the scenario of a baseline's entry, be it in this run or not. */
bool entry_names_a_scenario(const json_t *entry, const json_t *result);

/* NULL if the entry still stands, or if this run cannot tell. */
const char *known_why_stale(const json_t *entry, const json_t *result);

/* The entries brought up to date with the result, as a new array. */
json_t *known_updated(const json_t *entries, const json_t *result);

#endif
