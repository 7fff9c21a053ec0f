/* Answers that a target file writes out: {status: 409, headers: {...}, json: ... or body: ...}. */
#ifndef IDEMRIG_MOCK_CANNED_H
#define IDEMRIG_MOCK_CANNED_H

#include "harness/input/node.h"
#include "harness/mock/mock.h"

/* A new object with "status" (by default `status`), "headers" and "body", which is text. */
json_t *canned_read(struct node node, int status);

/* The same form, for a status and a JSON body. Steals `body`. */
json_t *canned_new(int status, json_t *body);

void canned_serve(const json_t *canned, struct mock_request *request);

#endif
