#include "harness/input/document.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/yaml_tree.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

struct document {
    struct source source;
    struct yaml_tree tree;
};

struct document *document_load(const char *path, struct error *error)
{
    struct buffer text = {0};
    struct document *document = NULL;
    if (file_read(path, LARGEST_FILE, &text, error))
        document = document_parse(path, buffer_text(&text), text.size, error);
    buffer_release(&text);
    return document;
}

struct document *document_parse(const char *name, const char *text, size_t size,
                                struct error *error)
{
    size_t skipped = strlen(BYTE_ORDER_MARK);
    if (size < skipped || memcmp(text, BYTE_ORDER_MARK, skipped) != 0)
        skipped = 0;

    struct document *document = allocate(sizeof *document);
    document->source.name = text_copy(name);
    buffer_add(&document->source.text, text + skipped, size - skipped);
    if (yaml_tree_read(&document->source, &document->tree, error))
        return document;
    document_free(document);
    return NULL;
}

void document_free(struct document *document)
{
    if (!document)
        return;
    yaml_tree_release(&document->tree);
    buffer_release(&document->source.text);
    free(document->source.name);
    free(document);
}

json_t *document_root(const struct document *document)
{
    return document->tree.value;
}

const char *document_name(const struct document *document)
{
    return document->source.name;
}

/* The mark of the value at `pointer`, or of its nearest ancestor in the file. */
static const json_t *mark_near(const struct document *document, const char *pointer)
{
    const json_t *mark = document->tree.mark;
    while (text_starts(pointer, "/")) {
        const char *end = strchrnul(pointer + 1, '/');
        char *step = text_format("/parts%.*s", (int)(end - pointer), pointer);
        const json_t *part = json_at(mark, step);
        free(step);
        if (!part)
            break;
        mark = part;
        pointer = end;
    }
    return mark;
}

static struct position position_in(const json_t *pair)
{
    return (struct position){(size_t)json_integer_value(json_array_get(pair, 0)),
                             (size_t)json_integer_value(json_array_get(pair, 1))};
}

static struct position position_of(const struct document *document, const char *pointer,
                                   bool of_name)
{
    const json_t *mark = mark_near(document, pointer);
    struct position value = position_in(json_object_get(mark, "value"));
    const json_t *key = json_object_get(mark, "key");
    /* A map or list that starts on a later line is better known by its name. */
    bool block = json_object_get(mark, "parts") && position_in(key).line < value.line;
    return key && (of_name || block) ? position_in(key) : value;
}

size_t document_line(const struct document *document, const char *pointer)
{
    return position_of(document, pointer, false).line + 1;
}

const char *document_typed(const struct document *document, const char *pointer)
{
    const json_t *value = json_at(document->tree.value, pointer);
    if (!value || json_is_string(value))
        return json_string_value(value);
    return member_text(mark_near(document, pointer), "typed");
}

static void reject_at(const struct document *document, struct position position,
                      struct error *error, const char *format, va_list arguments)
{
    char message[sizeof error->text];
    vsnprintf(message, sizeof message, format, arguments);
    source_reject(&document->source, position, error, "%s", message);
}

bool document_reject(const struct document *document, const char *pointer, struct error *error,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reject_at(document, position_of(document, pointer, false), error, format, arguments);
    va_end(arguments);
    return false;
}

bool document_reject_name(const struct document *document, const char *pointer, struct error *error,
                          const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    reject_at(document, position_of(document, pointer, true), error, format, arguments);
    va_end(arguments);
    return false;
}

bool document_reject_part(const struct document *document, const char *pointer, const char *part,
                          struct error *error, const char *format, ...)
{
    const struct source *source = &document->source;
    const char *text = buffer_text(&source->text);
    struct position position = position_of(document, pointer, false);
    const char *found = strstr(text + source_offset(source, position), part);
    if (found)
        position = source_position(source, (size_t)(found - text));

    va_list arguments;
    va_start(arguments, format);
    reject_at(document, position, error, format, arguments);
    va_end(arguments);
    return false;
}
