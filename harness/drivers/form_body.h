/*
 * The two ways of sending a form. Its fields are an object. A value that is an array repeats its
 * field, and one that is an object is a file: {filename, type, and text or base64}.
 */
#ifndef IDEMRIG_DRIVERS_FORM_BODY_H
#define IDEMRIG_DRIVERS_FORM_BODY_H

#include "harness/base/text.h"

#include <jansson.h>

/* It never changes, so that a retry has the same bytes. */
#define FORM_BOUNDARY "idemrig-boundary-5c1e7a93d04b"

void form_write_urlencoded(struct buffer *body, json_t *fields);
void form_write_multipart(struct buffer *body, json_t *fields);

#endif
