/* What went unchecked, on the console. Scenarios that have one reason are listed together. */
#ifndef IDEMRIG_REPORTS_CAVEATS_H
#define IDEMRIG_REPORTS_CAVEATS_H

#include "reports/screen.h"

#include <jansson.h>

/* For every scenario of the result, the gravest first. */
void caveats_print(struct screen *screen, const json_t *result);

/* Ends the line with one scenario's reason, and adds its details and its advice. */
void caveats_explain(struct screen *screen, const json_t *scenario);

void caveats_print_advice(struct screen *screen, const json_t *scenario);

#endif
