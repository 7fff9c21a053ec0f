#include "runner/init/curl_data.h"

#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/input/source.h"
#include "harness/input/template.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

enum { TEXT_LIMIT = 1 << 20 };

bool curl_text_file(const char *path, file_reader *read, struct buffer *text, struct error *error)
{
    struct buffer file = {0};
    bool is_text = read(path, TEXT_LIMIT, &file, error) &&
                   ((strlen(buffer_text(&file)) == file.size && text_is_utf8(buffer_text(&file))) ||
                    error_set(error, "idemrig: %s is not text; save it as UTF-8", path));
    buffer_printf(text, "%s", without_byte_order_mark(buffer_text(&file)));
    buffer_release(&file);
    return is_text;
}

/* A placeholder stays as it is, so that it is filled in later. */
static void add_encoded(struct buffer *data, const char *text)
{
    struct placeholder found;
    bool has_placeholder = template_find(text, &found);
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (has_placeholder && text == found.end)
            has_placeholder = template_find(text, &found);
        bool is_plain =
            (has_placeholder && text >= found.start) || isalnum(byte) || strchr("-._~", byte);
        buffer_printf(data, is_plain ? "%c" : byte == ' ' ? "+" : "%%%02X", byte);
    }
}

/* CONTENT, =CONTENT, NAME=CONTENT, @FILE or NAME@FILE. */
static bool add_urlencode(struct buffer *data, const char *value, file_reader *read,
                          struct error *error)
{
    const char *sign = strchr(value, '=') ? strchr(value, '=') : strchr(value, '@');
    struct buffer content = {0};
    bool is_read = true;
    if (sign && *sign == '@')
        is_read = curl_text_file(sign + 1, read, &content, error);
    else
        buffer_printf(&content, "%s", sign ? sign + 1 : value);
    if (sign && sign > value)
        buffer_printf(data, "%.*s=", (int)(sign - value), value);
    add_encoded(data, buffer_text(&content));
    buffer_release(&content);
    return is_read;
}

bool curl_data_add(struct buffer *data, enum data_kind kind, const char *value, file_reader *read,
                   struct error *error)
{
    buffer_printf(data, "%s", data->size && kind != DATA_JSON ? "&" : "");
    if (kind == DATA_ENCODED)
        return add_urlencode(data, value, read, error);
    if (*value != '@' || kind == DATA_RAW) {
        buffer_printf(data, "%s", value);
        return true;
    }
    struct buffer file = {0};
    bool is_read = curl_text_file(value + 1, read, &file, error);
    for (const char *at = buffer_text(&file); *at; at++)
        if (kind != DATA_LINES || !strchr("\r\n", *at))
            buffer_add(data, at, 1);
    buffer_release(&file);
    return is_read;
}

bool form_add_field(json_t *form, const char *name, json_t *value)
{
    json_t *earlier = json_object_get(form, name);
    if (!earlier)
        return json_object_set_new(form, name, value) == 0;
    if (json_object_iter_next(form, json_object_iter_at(form, name))) {
        json_decref(value);
        return false;
    }
    if (!json_is_array(earlier))
        json_object_set_new(form, name, json_pack("[O]", earlier));
    return json_array_append_new(json_object_get(form, name), value) == 0;
}

/* NULL if what it stands for is not text. */
static json_t *form_decode(char *text)
{
    for (char *plus = strchr(text, '+'); plus; plus = strchr(plus, '+'))
        *plus = ' ';
    int size = 0;
    char *decoded = must(curl_easy_unescape(NULL, text, 0, &size));
    json_t *value = strlen(decoded) == (size_t)size ? json_string(decoded) : NULL;
    curl_free(decoded);
    return value;
}

/* NULL unless the text is fields that a map can hold. */
static json_t *read_form(const char *text)
{
    json_t *form = json_object();
    char *copy = text_copy(text);
    for (char *rest = copy; rest && form;) {
        char *value = strsep(&rest, "&");
        json_auto_t *name = form_decode(strsep(&value, "="));
        if (!value || !name || !form_add_field(form, json_string_value(name), form_decode(value))) {
            json_decref(form);
            form = NULL;
        }
    }
    free(copy);
    return form;
}

/* Such as application/json and application/merge-patch+json. */
static bool is_json_type(const char *type)
{
    size_t size = strcspn(type, "; ");
    size_t ending = strlen("/json");
    return size >= ending && strchr("/+", type[size - ending]) &&
           strncasecmp(type + size - ending + 1, "json", ending - 1) == 0;
}

/* A placeholder may stand outside quotes, and a target's `json` holds no integer past 2^63. */
static bool is_mistake(const char *data, const char *type, const json_error_t *flaw)
{
    return json_error_code(flaw) == json_error_duplicate_key ||
           (is_json_type(type) && *data && !strstr(data, "{{") &&
            json_error_code(flaw) != json_error_numeric_overflow &&
            json_error_code(flaw) != json_error_null_character);
}

bool curl_data_set_body(json_t *request, const char *data, const char *type, struct error *error)
{
    if (!type)
        return json_object_set_new(request, "body", json_from_text(data)) == 0;
    json_error_t flaw;
    json_auto_t *json = json_loads(
        data, JSON_REJECT_DUPLICATES | (is_json_type(type) ? JSON_DECODE_ANY : 0), &flaw);
    if (!json && is_mistake(data, type, &flaw)) {
        /* jansson quotes the text at the mistake, which may be part of a secret. */
        const char *quotation = strstr(flaw.text, " near ");
        return error_set(
            error, "idemrig: the curl command's body is not JSON: line %d, column %d: %.*s",
            flaw.line, flaw.column,
            (int)(quotation ? (size_t)(quotation - flaw.text) : strlen(flaw.text)), flaw.text);
    }
    bool is_form = strncasecmp(type, URLENCODED_TYPE, strlen(URLENCODED_TYPE)) == 0;
    json_t *form = !json && is_form ? read_form(data) : NULL;
    if (json)
        json_object_set_new(request, "json", json_load_keeping_decimals(data));
    else
        json_object_set_new(request, form ? "form" : "body", form ? form : json_from_text(data));
    return true;
}
