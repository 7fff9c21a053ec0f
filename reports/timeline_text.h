/* A finding's timeline as text, in columns. */
#ifndef IDEMRIG_REPORTS_TIMELINE_TEXT_H
#define IDEMRIG_REPORTS_TIMELINE_TEXT_H

#include "reports/screen.h"

#include <jansson.h>

void timeline_print(struct screen *screen, const json_t *timeline);

#endif
