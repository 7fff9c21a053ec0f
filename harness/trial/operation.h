/* Turns the names in send options into keys, markers and a request, and finds its operation. */
#ifndef IDEMRIG_TRIAL_OPERATION_H
#define IDEMRIG_TRIAL_OPERATION_H

#include "harness/trial/send.h"

#define SHAPE_ROUTE "shape " /* and then the shape's name */

/* The operation of which such a request is an attempt, which may be new. */
struct operation *operation_for(struct trial *trial, const struct send_options *options);

/* A route's request as a new reference, and the effects that observe it or NULL. */
json_t *route_request(const json_t *settings, const char *route);
const json_t *route_effects(const json_t *settings, const char *route);

/* Borrowed. */
json_t *trial_marker(struct trial *trial, const char *request);

#endif
