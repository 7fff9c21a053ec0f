/* A finding's timeline as a sequence diagram, in HTML that page.css lays out. */
#ifndef IDEMRIG_REPORTS_SEQUENCE_H
#define IDEMRIG_REPORTS_SEQUENCE_H

#include "harness/base/text.h"

#include <jansson.h>

/*
 * There is a lane for each caller, instance, worker and store. On a narrow screen the lanes give
 * way to a list, in which each event says where it took place.
 */
void sequence_add(struct buffer *page, const json_t *timeline);

#endif
