#include "runner/openapi/render.h"

#include "harness/base/json.h"
#include "harness/input/template.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BOUNDARY "idemrig-boundary-7d41"

/* Beside letters and digits, what needs no escape in a value, and in the file's own path. */
#define PLAIN_IN_VALUE "-._~"
#define PLAIN_IN_PATH PLAIN_IN_VALUE "/:@!$&'()*+,;=?%"

static void add_encoded(struct buffer *out, const char *text, size_t size, const char *plain)
{
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)text[i];
        buffer_printf(out, isalnum(byte) || strchr(plain, byte) ? "%c" : "%%%02X", byte);
    }
}

/* Percent-encodes the text of a template. Its placeholders are encoded when they are filled. */
static void add_to_url(struct buffer *out, const char *template)
{
    for (bool goes_on = true; goes_on;) {
        struct placeholder found;
        goes_on = template_find(template, &found);
        char *piece = text_format(
            "%.*s", (int)(goes_on ? (size_t)(found.start - template) : strlen(template)), template);
        struct error unused; /* the piece has no placeholder */
        char *text = template_fill(piece, NULL, LANDS_PLAIN, &unused);
        add_encoded(out, text, strlen(text), PLAIN_IN_VALUE);
        free(text);
        free(piece);
        if (goes_on) {
            buffer_add(out, found.start, (size_t)(found.end - found.start));
            template = found.end;
        }
    }
}

/* A list is joined by commas, as the style `simple` has it. The caller frees. */
static char *as_text(const json_t *value)
{
    struct buffer text = {0};
    for (size_t i = 0; i < (json_is_array(value) ? json_array_size(value) : 1); i++) {
        char *item = json_to_text(json_is_array(value) ? json_array_get(value, i) : value);
        buffer_printf(&text, "%s%s", i ? "," : "", item);
        free(item);
    }
    return buffer_take(&text);
}

/*
 * Nested members are named as in `a[b][0]`. A target's form has each name once, so of a list of
 * plain values under one name only the first is kept.
 */
static void add_fields(json_t *fields, const char *name, const json_t *value, bool is_indexed)
{
    const char *member;
    size_t index;
    json_t *part;
    json_object_foreach ((json_t *)value, member, part) {
        char *nested = text_format("%s[%s]", name, member);
        add_fields(fields, nested, part, true);
        free(nested);
    }
    json_array_foreach (value, index, part) {
        bool has_index = is_indexed || json_is_object(part);
        char *nested = has_index ? text_format("%s[%zu]", name, index) : text_copy(name);
        if (has_index || !index)
            add_fields(fields, nested, part, true);
        free(nested);
    }
    if (json_is_string(value) || json_is_number(value) || json_is_boolean(value)) {
        char *text = json_to_text(value);
        json_object_set_new(fields, name, json_string(text));
        free(text);
    }
}

/* `encodings` is the `encoding` of a Media Type Object, or NULL. A new object of strings. */
static json_t *fields_of(const json_t *object, const json_t *encodings)
{
    json_t *fields = json_object();
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value)
        add_fields(fields, name, value,
                   member_is(json_object_get(encodings, name), "style", "deepObject"));
    return fields;
}

static void add_path(struct buffer *line, const char *path, const json_t *parameters)
{
    for (const char *at = path; *at && *at != '#'; at++) {
        const char *close = *at == '{' ? strchr(at, '}') : NULL;
        const json_t *value =
            close ? member_named(parameters, at + 1, (size_t)(close - at - 1)) : NULL;
        char *text = value ? as_text(value) : NULL;
        if (value)
            add_to_url(line, text);
        else
            add_encoded(line, at, 1, PLAIN_IN_PATH);
        at = value ? close : at;
        free(text);
    }
}

static json_t *request_line(const struct api_operation *operation, const json_t *parts,
                            const char *base)
{
    struct buffer line = {0};
    buffer_printf(&line, "%s ", operation->method);
    add_path(&line, operation->base ? operation->base : base, NULL);
    add_path(&line, operation->path, json_object_get(parts, "path"));
    json_auto_t *query = fields_of(json_object_get(parts, "query"), NULL);
    const char *name;
    json_t *value;
    json_object_foreach (query, name, value) {
        buffer_printf(&line, strchr(line.data, '?') ? "&" : "?");
        add_to_url(&line, name);
        buffer_printf(&line, "=");
        add_to_url(&line, json_string_value(value));
    }
    json_t *text = json_from_text(line.data);
    buffer_release(&line);
    return text;
}

static void set_header(json_t *headers, const char *name, char *text)
{
    for (char *at = text; *at; at++)
        if (iscntrl((unsigned char)*at))
            *at = ' ';
    json_object_set_new(headers, name, json_from_text(text));
    free(text);
}

static json_t *headers_of(const json_t *parts)
{
    json_t *headers = json_object();
    struct buffer cookies = {0};
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(parts, "cookie"), name, value) {
        char *text = as_text(value);
        buffer_printf(&cookies, "%s%s=%s", cookies.size ? "; " : "", name, text);
        free(text);
    }
    if (cookies.size)
        set_header(headers, "Cookie", buffer_take(&cookies));
    json_object_foreach (json_object_get(parts, "header"), name, value)
        set_header(headers, name, as_text(value));
    return headers;
}

static bool is_file(const struct api_request *request, const char *pointer)
{
    list_foreach (const struct sample, sample, &request->samples)
        list_foreach (const struct slot, slot, &sample->slots)
            if (text_is(slot->facets.format, "binary") && text_starts(slot->pointer, pointer) &&
                strchr("/", slot->pointer[strlen(pointer)]))
                return true;
    return false;
}

static json_t *multipart_body(const struct api_request *request, const json_t *body)
{
    struct buffer text = {0};
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)body, name, value) {
        char *pointer = pointer_join("/body", name);
        char *content = json_to_text(json_is_array(value) ? json_array_get(value, 0) : value);
        buffer_printf(&text, "--" BOUNDARY "\r\nContent-Disposition: form-data; name=\"");
        add_encoded(&text, name, strlen(name), PLAIN_IN_VALUE "[] ");
        buffer_printf(&text, "\"%s\r\n\r\n%s\r\n",
                      is_file(request, pointer)
                          ? "; filename=\"file.txt\"\r\nContent-Type: text/plain"
                      : json_is_object(value) ? "\r\nContent-Type: application/json"
                                              : "",
                      content);
        free(content);
        free(pointer);
    }
    buffer_printf(&text, "--" BOUNDARY "--\r\n");
    json_t *whole = json_from_text(text.data);
    buffer_release(&text);
    return whole;
}

/* NULL where the one that idemrig sends by itself will do. The caller frees. */
static char *content_type(const struct api_request *request)
{
    if (request->body_kind == BODY_MULTIPART)
        return text_copy("multipart/form-data; boundary=" BOUNDARY);
    if (!request->body_kind || request->body_kind == BODY_FORM ||
        text_is(request->media_type, "application/json"))
        return NULL;
    if (strchr(request->media_type, '*'))
        return request->body_kind == BODY_RAW ? text_copy("text/plain") : NULL;
    return template_escape(request->media_type);
}

json_t *render_request(const struct api_request *request, const json_t *parts, const char *base)
{
    json_t *call = json_pack("{so}", "request", request_line(request->operation, parts, base));
    json_auto_t *headers = headers_of(parts);
    char *type = content_type(request);
    if (type)
        set_header(headers, "Content-Type", type);
    if (json_object_size(headers))
        json_object_set(call, "headers", headers);
    const json_t *body = json_object_get(parts, "body");
    if (request->body_kind == BODY_JSON)
        json_object_set_new(call, "json", json_deep_copy(body));
    else if (request->body_kind == BODY_FORM)
        json_object_set_new(call, "form",
                            fields_of(body, json_object_get(request->media, "encoding")));
    else if (request->body_kind == BODY_MULTIPART)
        json_object_set_new(call, "body", multipart_body(request, body));
    else if (request->body_kind == BODY_RAW)
        json_object_set_new(call, "body", json_deep_copy(body));
    return call;
}
