/* A curl command, as the shell has split it, read as a request of a target file. Nothing is run. */
#ifndef IDEMRIG_RUNNER_INIT_CURL_COMMAND_H
#define IDEMRIG_RUNNER_INIT_CURL_COMMAND_H

#include "runner/init/curl_data.h"

/*
 * `words` start with "curl", end with NULL and may be reordered. A new object with "method",
 * "path", "scheme", "port", "headers" and at most one of "json", "form" and "body"; or NULL. It has
 * "url_host" too if its Host header comes from the URL, and not from -H.
 */
json_t *curl_command_read(char **words, file_reader *read, struct error *error);

#endif
