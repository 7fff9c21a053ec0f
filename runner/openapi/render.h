/* Writes the parts of a request (request.h) as a request of a target file. */
#ifndef IDEMRIG_RUNNER_OPENAPI_RENDER_H
#define IDEMRIG_RUNNER_OPENAPI_RENDER_H

#include "runner/openapi/request.h"

/*
 * A new object with "request", and perhaps "headers" and one of "json", "form" and "body". `base`
 * goes before the path, unless the operation has one of its own.
 */
json_t *render_request(const struct api_request *request, const json_t *parts, const char *base);

#endif
