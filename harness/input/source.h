/* A file's text, kept so that a mistake can be shown where it was made. */
#ifndef IDEMRIG_INPUT_SOURCE_H
#define IDEMRIG_INPUT_SOURCE_H

#include "harness/base/error.h"

/* Comes with text pasted from a web page, and cannot be told from a space by eye. */
#define NO_BREAK_SPACE "\u00A0"

struct source {
    char *name;
    struct buffer text; /* without a byte-order mark */
};

/* Where UTF-8 text starts. */
const char *without_byte_order_mark(const char *text);

/* Both count from 0, and columns count characters. */
struct position {
    size_t line;
    size_t column;
};

/* The byte offset of a position, and the reverse. */
size_t source_offset(const struct source *source, struct position position);
struct position source_position(const struct source *source, size_t offset);

/* Sets "name:line:column: message", then the line with a caret under it. Returns false. */
bool source_reject(const struct source *source, struct position position, struct error *error,
                   const char *format, ...) PRINTF_LIKE(4);

#endif
