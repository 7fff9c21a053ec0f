/* The one reader of what people type: YAML in, jansson values with their positions out. */
#ifndef IDEMRIG_INPUT_DOCUMENT_H
#define IDEMRIG_INPUT_DOCUMENT_H

#include "harness/base/error.h"

#include <jansson.h>

struct document;

/* Both return NULL, with "file:line:column: what is wrong" in `error`, on a bad file. */
struct document *document_load(const char *path, struct error *error);
struct document *document_parse(const char *name, const char *text, size_t size,
                                struct error *error);
void document_free(struct document *document);

/* Borrowed. Take a reference to keep it past document_free. */
json_t *document_root(const struct document *document);

/*
 * Reports a mistake at the value that the JSON pointer names, or at its nearest ancestor in the
 * file, as a compiler would. Always returns false.
 */
bool document_reject(const struct document *document, const char *pointer, struct error *error,
                     const char *format, ...) PRINTF_LIKE(4);

#endif
