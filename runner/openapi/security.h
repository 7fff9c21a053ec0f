/* The credentials of a request. Each is {{env.NAME}}, since the target file gets committed. */
#ifndef IDEMRIG_RUNNER_OPENAPI_SECURITY_H
#define IDEMRIG_RUNNER_OPENAPI_SECURITY_H

#include "runner/openapi/request.h"

struct security {
    const struct api *api;
    const json_t *headers; /* that the user gave for every request; they replace the file's */
    json_t *variables;     /* receives, by name, what each variable is to hold */
};

/*
 * The parts of a sample as a new value, with what the operation's security requirement asks for,
 * and with a variable for each required parameter that is named like a credential. Of several
 * requirements, one whose variables are exported is preferred.
 */
json_t *security_apply(const struct security *security, const struct api_operation *operation,
                       const struct sample *sample);

/* Sets a header among the parts, in place of any that differs only in case. Steals `value`. */
void parts_set_header(json_t *parts, const char *name, json_t *value);

#endif
