/* One change to a file's text, described as catalogue.h says of "edits". */
#ifndef IDEMRIG_MUTANTS_EDIT_H
#define IDEMRIG_MUTANTS_EDIT_H

#include "harness/base/text.h"

#include <jansson.h>

/* Replaces `size` bytes of the file `name`. The description is a new reference. */
json_t *edit_apply(struct buffer *contents, const char *name, size_t offset, size_t size,
                   const char *replacement);

/* The change as a unified diff without context. The caller frees. */
char *edit_diff(const json_t *edit);

/* Lines count from 1. */
long edit_line_at(const struct buffer *contents, size_t offset);

#endif
