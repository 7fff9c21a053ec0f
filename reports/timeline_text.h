/* A finding's timeline as text, in columns. */
#ifndef IDEMRIG_REPORTS_TIMELINE_TEXT_H
#define IDEMRIG_REPORTS_TIMELINE_TEXT_H

#include "reports/screen.h"

#include <jansson.h>

/* Only then does a report name them. A lone one is "server". */
bool timeline_has_several_instances(const json_t *timeline);

void timeline_print(struct screen *screen, const json_t *timeline);

#endif
