/* Strings and byte buffers. */
#ifndef IDEMRIG_BASE_TEXT_H
#define IDEMRIG_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Growing bytes, always followed by a NUL once any were added. Zeroed, it is empty. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);

/* The contents, "" when empty. Valid until the buffer next changes. */
const char *buffer_text(const struct buffer *buffer);

/* Hands the contents, never NULL, to the caller to free, and empties the buffer. */
char *buffer_take(struct buffer *buffer);
void buffer_release(struct buffer *buffer);

bool buffers_are_equal(const struct buffer *one, const struct buffer *other);

/* The caller frees what these return. */
char *text_copy(const char *text);
char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_vformat(const char *format, va_list arguments);

/* NULL equals nothing, itself included. */
bool text_is(const char *text, const char *other);
bool text_starts(const char *text, const char *prefix);
bool text_is_utf8(const char *text);

/* The most bytes, up to `limit`, after which `text` can be cut without splitting a character. */
size_t text_whole_characters(const char *text, size_t limit);

/* Whether `word` is one of `words`, which have spaces between them. */
bool text_has_word(const char *words, const char *word);

#endif
