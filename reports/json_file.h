/* Any result as a JSON file. */
#ifndef IDEMRIG_REPORTS_JSON_FILE_H
#define IDEMRIG_REPORTS_JSON_FILE_H

#include "harness/base/error.h"

#include <jansson.h>

/* Writes the whole file or leaves `path` as it was. */
bool json_file_write(const char *path, const json_t *result, struct error *error);

#endif
