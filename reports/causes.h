/* The causes of a result, as text: each in full, and all of them in brief. */
#ifndef IDEMRIG_REPORTS_CAUSES_H
#define IDEMRIG_REPORTS_CAUSES_H

#include "reports/screen.h"

#include <jansson.h>

/* Those with a finding that no baseline lists, as a new array. */
json_t *causes_new(const json_t *result);

/* The scenario and the finding that a cause is shown by. Borrowed. */
const json_t *cause_scenario(const json_t *result, const json_t *cause);
const json_t *cause_finding(const json_t *result, const json_t *cause);

/* The caller frees each of these. Such as "4 faults explain 8 failed scenarios."; */
char *causes_headline(const json_t *result);
/* such as "double write, after any crash"; */
char *cause_gravity(const json_t *cause);
/* and such as "kill-anywhere, sigterm (on payouts)". */
char *cause_sightings(const json_t *cause);

/*
 * The failed scenarios that have new findings with no cause, less those that have one. A new array.
 */
json_t *causes_unexplained(const json_t *result);

/* All but its heading. */
void cause_print_account(struct screen *screen, const json_t *result, const json_t *cause);

void causes_print(struct screen *screen, const json_t *result);
void causes_print_brief(struct screen *screen, const json_t *result);

#endif
