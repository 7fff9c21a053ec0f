#include "harness/base/text.h"

#include "harness/base/memory.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return must(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void buffer_add(struct buffer *buffer, const void *data, size_t size)
{
    size_t needed = buffer->size + size + 1;
    if (!buffer->data || needed > buffer->capacity) {
        buffer->capacity = needed * 2;
        buffer->data = must(realloc(buffer->data, buffer->capacity));
    }
    if (size)
        memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    char *text = text_vformat(format, arguments);
    buffer_add(buffer, text, strlen(text));
    free(text);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

char *buffer_take(struct buffer *buffer)
{
    char *text = buffer->data ? buffer->data : text_copy("");
    *buffer = (struct buffer){0};
    return text;
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

bool buffers_are_equal(const struct buffer *one, const struct buffer *other)
{
    return one->size == other->size && memcmp(buffer_text(one), buffer_text(other), one->size) == 0;
}

char *text_copy(const char *text)
{
    return must(strdup(text));
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

bool text_is(const char *text, const char *other)
{
    return text && other && strcmp(text, other) == 0;
}

bool text_is_utf8(const char *text)
{
    json_t *string = json_string(text);
    bool is_valid = string;
    json_decref(string);
    return is_valid;
}

bool text_starts(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

size_t text_whole_characters(const char *text, size_t limit)
{
    enum { MOST_CONTINUATIONS = 3 };
    size_t size = strnlen(text, limit);
    for (int i = 0; i < MOST_CONTINUATIONS && size && (text[size] & 0xC0) == 0x80; i++)
        size--;
    return size;
}

bool text_has_word(const char *words, const char *word)
{
    while (word && *words) {
        size_t size = strcspn(words, " ");
        if (size && size == strlen(word) && text_starts(words, word))
            return true;
        words += size + strspn(words + size, " ");
    }
    return false;
}
