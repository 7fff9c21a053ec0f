#include "harness/input/document.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/yaml_tree.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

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

/* Whether it starts with the JSON escape of the first half of a surrogate pair. */
static bool starts_pair(const char *text)
{
    return strncasecmp(text, "\\ud", 3) == 0 && text[3] && strchr("89abAB", text[3]);
}

/* JSON may spell a character as two escapes, which libyaml refuses, so each is spelled as itself.
 */
static void join_surrogates(struct buffer *text)
{
    json_t *whole = json_loadb(buffer_text(text), text->size, JSON_ALLOW_NUL, NULL);
    if (!whole)
        return;
    struct buffer joined = {0};
    for (const char *at = text->data; *at;) {
        size_t size = starts_pair(at) ? strlen("\\ud83d\\ude00") : *at == '\\' ? 2 : 1;
        if (starts_pair(at)) {
            char *quoted = text_format("\"%.*s\"", (int)size, at);
            json_t *character = json_loads(quoted, JSON_DECODE_ANY, NULL);
            buffer_printf(&joined, "%s", json_string_value(character));
            json_decref(character);
            free(quoted);
        } else {
            buffer_add(&joined, at, size);
        }
        at += size;
    }
    buffer_release(text);
    *text = joined;
    json_decref(whole);
}

struct document *document_parse(const char *name, const char *text, size_t size,
                                struct error *error)
{
    size_t skipped = (size_t)(without_byte_order_mark(text) - text);
    struct document *document = allocate(sizeof *document);
    document->source.name = text_copy(name);
    buffer_add(&document->source.text, text + skipped, size - skipped);
    if (strcasestr(document->source.text.data, "\\ud"))
        join_surrogates(&document->source.text);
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

json_t *document_text(const struct document *document)
{
    const struct buffer *text = &document->source.text;
    if (strlen(text->data) == text->size)
        return json_from_text(text->data);
    char *printed = json_dumps(document->tree.value, JSON_INDENT(2) | JSON_ENCODE_ANY);
    json_t *value = json_from_text(printed);
    free(printed);
    return value;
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
