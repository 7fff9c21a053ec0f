/* The result of `check` for a person. docs/results.md describes the JSON that these read. */
#ifndef IDEMRIG_REPORTS_CONSOLE_H
#define IDEMRIG_REPORTS_CONSOLE_H

#include "reports/screen.h"

#include <jansson.h>

/* One line for a scenario that has just been decided. */
void console_print_verdict(struct screen *screen, const json_t *scenario);

/* A finding of a scenario that may still be running. Without its timeline it takes a few lines. */
void console_print_first_finding(struct screen *screen, const json_t *scenario,
                                 const json_t *finding, bool with_timeline);

/* Only the findings that fail the run, under their causes. */
void console_print_findings(struct screen *screen, const json_t *result);

/* What was learned, the findings, what was not decided and a tally. */
void console_print_check(struct screen *screen, const json_t *result);

/* All there is to say of one scenario, as plain text for another report. The caller frees. */
char *console_account(const json_t *result, const json_t *scenario);

/* Says why nothing could run. Prints nothing for NULL. */
void console_print_problem(struct screen *screen, const char *problem);

#endif
