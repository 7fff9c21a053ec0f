/* The data of curl's -d, --json and their like, and the body that a target sends it as. */
#ifndef IDEMRIG_RUNNER_INIT_CURL_DATA_H
#define IDEMRIG_RUNNER_INIT_CURL_DATA_H

#include "harness/base/error.h"

#include <jansson.h>

#define URLENCODED_TYPE "application/x-www-form-urlencoded"

/* The type of file_read, which a test may replace. */
typedef bool file_reader(const char *path, size_t limit, struct buffer *contents,
                         struct error *error);

enum data_kind { DATA_LINES, DATA_BINARY, DATA_RAW, DATA_ENCODED, DATA_JSON };

/* Adds the text of a file, less any byte-order mark. False if it is not text. */
bool curl_text_file(const char *path, file_reader *read, struct buffer *text, struct error *error);

/* Adds the value of one option to `data`. */
bool curl_data_add(struct buffer *data, enum data_kind kind, const char *value, file_reader *read,
                   struct error *error);

/*
 * Gives the request "json" or "form" if those send the same values, and otherwise "body". `type`
 * is its Content-Type, or NULL if it has none. False if it is meant as JSON and is not.
 */
bool curl_data_set_body(json_t *request, const char *data, const char *type, struct error *error);

/*
 * Adds a field to a form, which makes a list of a name that is repeated. False, adding nothing, if
 * another field came between the two, since a map cannot keep that order. Steals `value`.
 */
bool form_add_field(json_t *form, const char *name, json_t *value);

#endif
