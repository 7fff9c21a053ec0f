#include "harness/input/document.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/yaml_tree.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_FILE = 1 << 20 };

static const struct yaml_rules own_rules = {64, 100000, 8 << 20, .is_foreign = false};
static const struct yaml_rules foreign_rules = {128, MOST_FOREIGN_VALUES, LARGEST_FOREIGN_FILE,
                                                .is_foreign = true};

struct document {
    struct source source;
    struct yaml_tree tree;
};

/* Whether it starts with the JSON escape of the first half of a surrogate pair. */
static bool starts_pair(const char *text)
{
    return *text == '\\' && strncasecmp(text, "\\ud", 3) == 0 && text[3] &&
           strchr("89abAB", text[3]);
}

/* The size of a character from U+007F to U+009F at the start of the text, or 0. */
static size_t control_size(const char *text)
{
    unsigned char second = *text == '\xC2' ? (unsigned char)text[1] : 0;
    return *text == '\x7F' ? 1 : second >= 0x80 && second <= 0x9F ? 2 : 0;
}

/* jansson has no limit on values, so it is spared a file that is going to be refused for them. */
static bool may_need_respelling(const char *text, size_t most_values)
{
    bool is_odd = false;
    size_t values = 0;
    for (const char *at = text; *at; at++) {
        is_odd |= starts_pair(at) || control_size(at);
        values += *at == ',' || *at == '[';
    }
    return is_odd && values <= 2 * most_values;
}

/*
 * libyaml refuses two things that JSON allows. A character that is spelled as two escapes is
 * therefore spelled as itself, and a control character as an escape.
 */
static void respell_json(struct buffer *text)
{
    json_t *whole = json_loadb(buffer_text(text), text->size, JSON_ALLOW_NUL, NULL);
    if (!whole)
        return;
    json_decref(whole);
    struct buffer respelled = {0};
    for (const char *at = text->data; *at;) {
        size_t size = *at == '\\' ? 2 : 1;
        if (starts_pair(at)) {
            size = strlen("\\ud83d\\ude00");
            char *quoted = text_format("\"%.*s\"", (int)size, at);
            json_t *character = json_loads(quoted, JSON_DECODE_ANY, NULL);
            buffer_printf(&respelled, "%s", json_string_value(character));
            json_decref(character);
            free(quoted);
        } else if (control_size(at)) {
            size = control_size(at);
            buffer_printf(&respelled, "\\u%04x", (unsigned char)at[size - 1]);
        } else {
            buffer_add(&respelled, at, size);
        }
        at += size;
    }
    buffer_release(text);
    *text = respelled;
}

static struct document *parse(const char *name, const char *text, size_t size,
                              const struct yaml_rules *rules, struct error *error)
{
    size_t skipped = (size_t)(without_byte_order_mark(text) - text);
    struct document *document = allocate(sizeof *document);
    document->source.name = text_copy(name);
    buffer_add(&document->source.text, text + skipped, size - skipped);
    if (may_need_respelling(document->source.text.data, rules->most_values))
        respell_json(&document->source.text);
    if (yaml_tree_read(&document->source, rules, &document->tree, error))
        return document;
    document_free(document);
    return NULL;
}

static struct document *load(const char *path, size_t largest, const struct yaml_rules *rules,
                             struct error *error)
{
    struct buffer text = {0};
    struct document *document = NULL;
    if (file_read(path, largest, &text, error))
        document = parse(path, buffer_text(&text), text.size, rules, error);
    buffer_release(&text);
    return document;
}

static json_t *loads;

void document_list_loads(json_t *paths)
{
    loads = paths;
}

struct document *document_load(const char *path, struct error *error)
{
    if (loads)
        json_array_append_new(loads, json_from_text(path));
    return load(path, LARGEST_FILE, &own_rules, error);
}

struct document *document_load_foreign(const char *path, struct error *error)
{
    return load(path, LARGEST_FOREIGN_FILE, &foreign_rules, error);
}

struct document *document_parse(const char *name, const char *text, size_t size,
                                struct error *error)
{
    return parse(name, text, size, &own_rules, error);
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
    if (!document->tree.mark)
        return yaml_tree_locate(&document->source, pointer);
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
