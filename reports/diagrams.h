/* The drawings on the page of a check, as HTML that page.css lays out. */
#ifndef IDEMRIG_REPORTS_DIAGRAMS_H
#define IDEMRIG_REPORTS_DIAGRAMS_H

#include "harness/base/text.h"

#include <jansson.h>

/* A finding's timeline, with a lane for each request and one for the server. */
void diagram_add_sequence(struct buffer *page, const json_t *timeline);

/* The steps of a write, and what each kind of fault did at each. Nothing if none were learned. */
void diagram_add_step_map(struct buffer *page, const json_t *result, const char *write);

#endif
