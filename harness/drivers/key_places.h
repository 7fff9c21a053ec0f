/* What can be done with a key that travels wherever a request (request.h) says {{key}}. */
#ifndef IDEMRIG_DRIVERS_KEY_PLACES_H
#define IDEMRIG_DRIVERS_KEY_PLACES_H

#include <jansson.h>
#include <stdbool.h>

/*
 * A copy of the request without the headers, query parameters and members that hold the key. NULL
 * if it also stands where it cannot be left out, such as in the path or in a command.
 */
json_t *request_without_key(const json_t *request);

/* Whether it is part of the path, where an empty key would name another route. */
bool request_has_key_in_path(const json_t *request);

/* Whether every place that holds it has a way to write a NUL. */
bool request_takes_nul_in_key(const json_t *request);

#endif
