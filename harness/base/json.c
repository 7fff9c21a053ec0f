#include "harness/base/json.h"

#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

const char *member_text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

const char *member_text_or(const json_t *object, const char *name, const char *usual)
{
    const char *text = member_text(object, name);
    return text ? text : usual;
}

/* json_object_getn does this from jansson 2.14 on, but Ubuntu 22.04 has 2.13. */
json_t *member_named(const json_t *object, const char *name, size_t size)
{
    char *whole = must(strndup(name, size));
    json_t *member = strlen(whole) == size ? json_object_get(object, whole) : NULL;
    free(whole);
    return member;
}

json_int_t member_integer(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

bool member_flag(const json_t *object, const char *name)
{
    return json_is_true(json_object_get(object, name));
}

bool member_is(const json_t *object, const char *name, const char *text)
{
    return text_is(member_text(object, name), text);
}

json_t *json_find_where(const json_t *objects, const char *member, const char *text)
{
    size_t index;
    json_t *object;
    json_array_foreach (objects, index, object)
        if (member_is(object, member, text))
            return object;
    return NULL;
}

bool members_agree(const json_t *one, const json_t *other, const char *name)
{
    return text_is(member_text_or(one, name, ""), member_text_or(other, name, ""));
}

bool json_has_text(const json_t *list, const char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (text_is(json_string_value(json_array_get(list, i)), text))
            return true;
    return false;
}

char *pointer_take(const char **pointer)
{
    struct buffer token = {0};
    const char *at = *pointer + 1;
    for (; *at && *at != '/'; at++) {
        if (at[0] == '~' && (at[1] == '0' || at[1] == '1'))
            buffer_add(&token, *++at == '0' ? "~" : "/", 1);
        else
            buffer_add(&token, at, 1);
    }
    *pointer = at;
    return buffer_take(&token);
}

char *pointer_join(const char *pointer, const char *token)
{
    struct buffer joined = {0};
    buffer_printf(&joined, "%s/", pointer);
    for (const char *at = token; *at; at++) {
        if (*at == '~' || *at == '/')
            buffer_add(&joined, *at == '~' ? "~0" : "~1", 2);
        else
            buffer_add(&joined, at, 1);
    }
    return buffer_take(&joined);
}

/* SIZE_MAX, which no array has, unless `token` is an index as RFC 6901 writes them. */
static size_t index_of(const char *token)
{
    size_t digits = strspn(token, "0123456789");
    bool canonical = digits > 0 && !token[digits] && (token[0] != '0' || digits == 1);
    return canonical ? strtoul(token, NULL, 10) : SIZE_MAX;
}

static json_t *child_of(const json_t *parent, const char *token)
{
    return json_is_array(parent) ? json_array_get(parent, index_of(token))
                                 : json_object_get(parent, token);
}

/* What holds the value at `pointer`, or NULL. The caller frees `last`, that value's token. */
static json_t *parent_at(const json_t *root, const char *pointer, bool make, char **last)
{
    *last = NULL;
    if (!text_starts(pointer, "/"))
        return NULL;
    json_t *parent = (json_t *)root;
    for (*last = pointer_take(&pointer); *pointer; *last = pointer_take(&pointer)) {
        if (make && json_is_object(parent) && !child_of(parent, *last))
            json_object_set_new(parent, *last, json_object());
        parent = child_of(parent, *last);
        free(*last);
    }
    return parent;
}

json_t *json_at(const json_t *root, const char *pointer)
{
    if (text_is(pointer, ""))
        return (json_t *)root;
    char *last = NULL;
    const json_t *parent = parent_at(root, pointer, false, &last);
    json_t *value = parent ? child_of(parent, last) : NULL;
    free(last);
    return value;
}

bool json_put_at(json_t *root, const char *pointer, json_t *value)
{
    char *last = NULL;
    json_t *parent = parent_at(root, pointer, true, &last);
    int failed = 0;
    if (!parent || !json_is_array(parent))
        failed = json_object_set_new(parent, last, value);
    else if (text_is(last, "-") || index_of(last) == json_array_size(parent))
        failed = json_array_append_new(parent, value);
    else
        failed = json_array_set_new(parent, index_of(last), value);
    free(last);
    return !failed;
}

void json_remove_at(json_t *root, const char *pointer)
{
    char *last = NULL;
    json_t *parent = parent_at(root, pointer, false, &last);
    if (json_is_array(parent))
        json_array_remove(parent, index_of(last));
    else if (parent)
        json_object_del(parent, last);
    free(last);
}

/* The size of the UTF-8 character at `bytes`, or 0. jansson is the judge of what is valid. */
static size_t character_size(const char *bytes, size_t available)
{
    unsigned char first = (unsigned char)*bytes;
    if (first < 0x80)
        return 1;
    size_t size = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    json_t *character = size <= available ? json_stringn(bytes, size) : NULL;
    bool valid = character != NULL;
    json_decref(character);
    return valid ? size : 0;
}

json_t *json_from_bytes(const char *bytes, size_t size)
{
    json_t *string = bytes ? json_stringn(bytes, size) : json_string("");
    if (string || !bytes)
        return must(string);

    struct buffer text = {0};
    for (size_t at = 0; at < size;) {
        size_t valid = character_size(bytes + at, size - at);
        if (valid)
            buffer_add(&text, bytes + at, valid);
        else
            buffer_add(&text, "\uFFFD", strlen("\uFFFD"));
        at += valid ? valid : 1;
    }
    string = must(json_stringn(buffer_text(&text), text.size));
    buffer_release(&text);
    return string;
}

json_t *json_from_text(const char *text)
{
    return text ? json_from_bytes(text, strlen(text)) : NULL;
}

json_t *json_from_format(const char *format, va_list arguments)
{
    char *text = text_vformat(format, arguments);
    json_t *string = json_from_text(text);
    free(text);
    return string;
}

char *json_to_text(const json_t *value)
{
    if (!value || json_is_string(value))
        return text_copy(value ? json_string_value(value) : "");
    return json_dump_exact(value, JSON_COMPACT);
}
