/* One change to a file's text. */
#ifndef IDEMRIG_MUTANTS_EDIT_H
#define IDEMRIG_MUTANTS_EDIT_H

#include "harness/base/text.h"

#include <jansson.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Both count from 1. A column is a character, not a byte. */
struct position {
    long line, column;
};

/* Its texts are UTF-8, whatever the file's encoding. */
struct edit {
    char *file; /* relative to the target's folder */
    char *replacement;
    struct position start, end; /* of the text that was replaced */
    char *removed;              /* the whole lines that the change touches, before it */
    char *added;                /* and after it */
};

/* Replaces `size` bytes of the file `name`. The caller frees the edit. */
struct edit *edit_apply(struct buffer *contents, const char *name, size_t offset, size_t size,
                        const char *replacement);
void edit_free(struct edit *edit);

/* The change as a unified diff without context. The caller frees. */
char *edit_diff(const struct edit *edit);

/* Lines count from 1. */
long edit_line_at(const struct buffer *contents, size_t offset);

/* Its start and end as the mutation-testing-report-schema has them. A new object. */
json_t *edit_location_to_json(const struct edit *edit);

/* For the report of a shard. Each returns a new value. */
json_t *edit_to_json(const struct edit *edit);
struct edit *edit_from_json(const json_t *object);

#endif
