/* A failed scenario on the console: what broke, how it came about and what to do next. */
#ifndef IDEMRIG_REPORTS_FINDING_H
#define IDEMRIG_REPORTS_FINDING_H

#include "reports/screen.h"

#include <jansson.h>

/* Whether any of the scenario's findings is of a safety rule, rather than of `dialect`. */
bool findings_are_unsafe(const json_t *scenario);

/* The scenario's findings as a new array of arrays, one for each place at which some happened. */
json_t *findings_group(const json_t *scenario);

/* Every finding, and a timeline for each group. */
void findings_print(struct screen *screen, const json_t *scenario);

/* The command that repeats `id` alone, with the "target" and "seed" of `result`. The caller frees.
 */
char *rerun_command(const char *command, const json_t *result, const char *id);
void rerun_print(struct screen *screen, const char *command, const json_t *result, const char *id);

#endif
