/* A curl command, as the shell has split it, read as a request of a target file. Nothing is run. */
#ifndef IDEMRIG_RUNNER_INIT_CURL_COMMAND_H
#define IDEMRIG_RUNNER_INIT_CURL_COMMAND_H

#include "harness/base/error.h"

#include <jansson.h>

/*
 * `words` start with "curl", end with NULL and may be reordered. A new object with "method",
 * "path", "port", "headers" and at most one of "json", "form" and "body"; or NULL.
 */
json_t *curl_command_read(char **words, struct error *error);

#endif
