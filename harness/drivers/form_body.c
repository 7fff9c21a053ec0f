#include "harness/drivers/form_body.h"

#include "harness/base/base64.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

static void add_each(struct buffer *body, json_t *fields,
                     void (*add_field)(struct buffer *body, const char *name, const json_t *value))
{
    const char *name;
    size_t index;
    json_t *value;
    json_t *item;
    json_object_foreach (fields, name, value) {
        json_array_foreach (value, index, item)
            add_field(body, name, item);
        if (!json_is_array(value))
            add_field(body, name, value);
    }
}

/* A string may hold a NUL, and a placeholder may have given a value of another type. */
static void add_value(struct buffer *out, const json_t *value)
{
    char *text = json_to_text(value);
    if (json_is_string(value))
        buffer_add(out, json_string_value(value), json_string_length(value));
    else
        buffer_printf(out, "%s", text);
    free(text);
}

static void add_escaped(struct buffer *body, const char *text, size_t size)
{
    char *escaped = must(curl_easy_escape(NULL, size ? text : "", (int)size));
    buffer_printf(body, "%s", escaped);
    curl_free(escaped);
}

static void add_pair(struct buffer *body, const char *name, const json_t *value)
{
    struct buffer text = {0};
    add_value(&text, value);
    buffer_printf(body, "%s", body->size ? "&" : "");
    add_escaped(body, name, strlen(name));
    buffer_add(body, "=", 1);
    add_escaped(body, text.data, text.size);
    buffer_release(&text);
}

void form_write_urlencoded(struct buffer *body, json_t *fields)
{
    add_each(body, fields, add_pair);
}

/*
 * Adds the text with each of `special` percent-encoded, as browsers and curl do in a part's head.
 */
static void add_to_head(struct buffer *body, const char *text, const char *special)
{
    for (; *text; text++)
        buffer_printf(body, strchr(special, *text) ? "%%%02X" : "%c", *text);
}

static void add_parameter(struct buffer *body, const char *name, const char *value)
{
    buffer_printf(body, "; %s=\"", name);
    add_to_head(body, value, "\"\r\n");
    buffer_printf(body, "\"");
}

static void add_part(struct buffer *body, const char *name, const json_t *value)
{
    buffer_printf(body, "--" FORM_BOUNDARY "\r\nContent-Disposition: form-data");
    add_parameter(body, "name", name);
    if (member_text(value, "filename"))
        add_parameter(body, "filename", member_text(value, "filename"));
    if (member_text(value, "type")) {
        buffer_printf(body, "\r\nContent-Type: ");
        add_to_head(body, member_text(value, "type"), "\r\n");
    }
    buffer_printf(body, "\r\n\r\n");
    const json_t *text = json_object_get(value, "text");
    if (member_text(value, "base64"))
        base64_decode(member_text(value, "base64"), body);
    else
        add_value(body, text ? text : value);
    buffer_printf(body, "\r\n");
}

void form_write_multipart(struct buffer *body, json_t *fields)
{
    add_each(body, fields, add_part);
    buffer_printf(body, "--" FORM_BOUNDARY "--\r\n");
}
