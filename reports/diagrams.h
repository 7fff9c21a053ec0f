/* The map of a write's steps on the page of a check, as HTML that page.css lays out. */
#ifndef IDEMRIG_REPORTS_DIAGRAMS_H
#define IDEMRIG_REPORTS_DIAGRAMS_H

#include "harness/base/text.h"

#include <jansson.h>

/* The steps of a write, and what each kind of fault did at each. Nothing if none were learned. */
void diagram_add_step_map(struct buffer *page, const json_t *result, const char *write);

#endif
