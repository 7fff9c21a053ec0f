/* The one reader of what people type: YAML in, jansson values with their positions out. */
#ifndef IDEMRIG_INPUT_DOCUMENT_H
#define IDEMRIG_INPUT_DOCUMENT_H

#include "harness/base/error.h"

#include <jansson.h>

struct document;

/*
 * Both return NULL, with "file:line:column: what is wrong" in `error`, on a bad file. A NUL follows
 * the `size` bytes of `text`.
 */
struct document *document_load(const char *path, struct error *error);
struct document *document_parse(const char *name, const char *text, size_t size,
                                struct error *error);

/* Has document_load add each path that it is given to this array, until NULL is passed. */
void document_list_loads(json_t *paths);

/*
 * For a file that was written for another program, such as an OpenAPI or a Compose file. Its limits
 * are wider, and its tags are passed over. Parts of its value may be shared, so change none.
 */
enum { LARGEST_FOREIGN_FILE = 32 << 20, MOST_FOREIGN_VALUES = 1000000 };
struct document *document_load_foreign(const char *path, struct error *error);

void document_free(struct document *document);

/* Borrowed. Take a reference to keep it past document_free. */
json_t *document_root(const struct document *document);

/*
 * The file to show, as a new string. One in UTF-16, which only libyaml decodes, is shown as JSON.
 */
json_t *document_text(const struct document *document);

/*
 * Reports a mistake at the value that the JSON pointer names, or at its nearest ancestor in the
 * file, as a compiler would. Always returns false.
 */
bool document_reject(const struct document *document, const char *pointer, struct error *error,
                     const char *format, ...) PRINTF_LIKE(4);

/* The same, with the caret under the member's name in place of its value. */
bool document_reject_name(const struct document *document, const char *pointer, struct error *error,
                          const char *format, ...) PRINTF_LIKE(4);

/* The same, with the caret under `part` of a string, where the file shows it as it is. */
bool document_reject_part(const struct document *document, const char *pointer, const char *part,
                          struct error *error, const char *format, ...) PRINTF_LIKE(5);

/* For messages: the file's name, and the line, from 1, on which document_reject would report. */
const char *document_name(const struct document *document);
size_t document_line(const struct document *document, const char *pointer);

/* A scalar as it was typed, so "1.10" and not 1.1; NULL for anything else. Borrowed. */
const char *document_typed(const struct document *document, const char *pointer);

#endif
