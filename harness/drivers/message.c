#include "harness/drivers/message.h"

#include "harness/base/base64.h"
#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/drivers/anonymous.h"
#include "harness/drivers/form_body.h"
#include "harness/drivers/request.h"
#include "harness/input/credentials.h"
#include "harness/input/requests.h"
#include "harness/input/template.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>

json_int_t message_new_call_id(void)
{
    static json_int_t last;
    return ++last;
}

static const char *find_header(const struct message *message, const char *name)
{
    const char *found;
    json_t *value;
    json_object_foreach (message->headers, found, value)
        if (strcasecmp(found, name) == 0)
            return found;
    return NULL;
}

void message_set_header(struct message *message, const char *name, json_t *value)
{
    const char *existing = find_header(message, name);
    json_object_set_new(message->headers, existing ? existing : name, value);
}

char *link_to_path(const char *link, const char *base)
{
    CURLU *url = must(curl_url());
    char *start = text_format("http://server%s", base);
    char *path = NULL;
    char *query = NULL;
    char *result = NULL;
    if (!curl_url_set(url, CURLUPART_URL, start, 0) && !curl_url_set(url, CURLUPART_URL, link, 0) &&
        !curl_url_get(url, CURLUPART_PATH, &path, 0)) {
        curl_url_get(url, CURLUPART_QUERY, &query, 0);
        result = text_format("%s%s%s", path, query ? "?" : "", query ? query : "");
    }
    curl_free(path);
    curl_free(query);
    free(start);
    curl_url_cleanup(url);
    return result;
}

/* A path that is one placeholder, such as a captured Location, is a link and keeps its slashes. */
static char *fill_path(const char *template, const json_t *values, struct error *error)
{
    const char *end = strstr(template, "}}");
    if (!text_starts(template, "{{") || !end || end[2])
        return template_fill(template, values, LANDS_URL, error);
    char *link = template_fill(template, values, LANDS_PLAIN, error);
    char *path = link ? link_to_path(link, "/") : NULL;
    if (link && !path)
        error_set(error, "%s is \"%s\", which is not a link", template, link);
    free(link);
    return path;
}

/*
 * The value to send, as a new reference. `Basic USER:PASSWORD` is encoded here. Base64 has no
 * colon, so a value without one is already encoded.
 */
static json_t *header_value(const char *name, const char *value)
{
    if (!header_takes_basic(name, value) || !strchr(value, ':'))
        return json_string_nocheck(value);
    const char *pair = value + credential_scheme_size(value);
    char *encoded = base64_encode(pair, strlen(pair));
    json_t *basic = json_sprintf("Basic %s", encoded);
    free(encoded);
    return basic;
}

/* A new string, or for a repeated header a new array; NULL on failure. */
static json_t *fill_header(const char *name, const json_t *template, const json_t *values,
                           struct error *error)
{
    if (json_is_string(template)) {
        char *text = template_fill(json_string_value(template), values, LANDS_HEADER, error);
        json_t *value = text ? header_value(name, text) : NULL;
        free(text);
        return value;
    }
    json_auto_t *lines = json_array();
    for (size_t i = 0; i < json_array_size(template); i++)
        if (json_array_append_new(
                lines, fill_header(name, json_array_get(template, i), values, error)) != 0)
            return NULL;
    return json_incref(lines);
}

static bool fill_headers(struct message *message, const json_t *headers, const json_t *values,
                         struct error *error)
{
    const char *name;
    json_t *template;
    json_object_foreach ((json_t *)headers, name, template) {
        json_t *value = fill_header(name, template, values, error);
        if (!value)
            return false;
        message_set_header(message, name, value);
    }
    return true;
}

static void add_key_header(struct message *message, const json_t *key,
                           const struct key_carrier *carrier)
{
    const char *quote = carrier->quoted ? "\"" : "";
    const char *text = json_string_value(key);
    struct buffer value = {0};
    buffer_printf(&value, "%s", quote);
    for (size_t i = 0; i < json_string_length(key); i++) {
        if (*quote && (text[i] == '"' || text[i] == '\\'))
            buffer_add(&value, "\\", 1);
        buffer_add(&value, &text[i], 1);
    }
    buffer_printf(&value, "%s", quote);
    message_set_header(message, carrier->header, json_stringn_nocheck(value.data, value.size));
    buffer_release(&value);
}

/* The same members, last first, as a new reference. */
static json_t *reversed(json_t *value)
{
    if (!json_is_object(value))
        return json_incref(value);
    json_t *result = json_object();
    const char *name;
    json_t *member;
    json_object_foreach (value, name, member) {
        json_t *front = json_pack("{so}", name, reversed(member));
        json_object_update_new(front, result);
        result = front;
    }
    return result;
}

static void write_form(struct message *message, json_t *fields)
{
    if (!headers_ask_for_multipart(message->headers)) {
        form_write_urlencoded(&message->body, fields);
        return;
    }
    form_write_multipart(&message->body, fields);
    const char *type = member_text(message->headers, find_header(message, "Content-Type"));
    message_set_header(message, "Content-Type", json_sprintf("%s; boundary=" FORM_BOUNDARY, type));
}

static void write_json(struct buffer *body, const json_t *value, enum style style)
{
    size_t layout = style == STYLE_SPACED ? JSON_INDENT(2) : JSON_COMPACT;
    char *text = json_dump_exact(value, layout);
    buffer_printf(body, "%s", text);
    free(text);
}

static bool fill_structured_body(struct message *message, const struct request_template *request,
                                 const json_t *values, const struct message_options *options,
                                 const struct key_carrier *carrier, struct error *error)
{
    bool is_form = request->form;
    json_t *body = template_fill_json(is_form ? request->form : request->json, values, error);
    if (!body)
        return false;
    const char *place = is_form ? carrier->form : carrier->json;
    if (options->key && place && is_form)
        json_object_set_new(body, place, json_deep_copy(options->key));
    else if (options->key && place)
        json_put_at(body, place, json_deep_copy(options->key));

    if (request->is_tool) {
        message->call_id = message_new_call_id();
        json_object_set_new(body, "id", json_integer(message->call_id));
    }
    json_t *arranged = options->style == STYLE_REORDERED ? reversed(body) : json_incref(body);
    if (is_form)
        write_form(message, arranged);
    else
        write_json(&message->body, arranged, options->style);
    if (!find_header(message, "Content-Type"))
        message_set_header(
            message, "Content-Type",
            json_string(is_form ? "application/x-www-form-urlencoded" : "application/json"));
    json_decref(arranged);
    json_decref(body);
    return true;
}

static bool fill_text_body(struct message *message, const char *template, const json_t *values,
                           struct error *error)
{
    char *text = template_fill(template, values, LANDS_PLAIN, error);
    if (text)
        buffer_printf(&message->body, "%s", text);
    free(text);
    return text != NULL;
}

/* Adds headers like those that a tracing proxy or a retrying client puts on a retry. */
static void add_trace_headers(struct message *message)
{
    message_set_header(message, "traceparent",
                       json_string("00-5d1c0e7a93b24f68a1c4e2f7b8d90361-7e42a9c05b3d18f6-01"));
    message_set_header(message, "X-Correlation-Id", json_string("second-attempt"));
    message_set_header(message, "User-Agent", json_string("idemrig (retry 1)"));
}

static bool fill(struct message *message, const struct request_template *request,
                 const json_t *values, const struct message_options *options, struct error *error)
{
    struct key_carrier carrier = key_carrier_from_json(options->carrier);
    if (request->run) {
        *message =
            (struct message){.command = template_fill(request->run, values, LANDS_SHELL, error)};
        return message->command;
    }
    *message = (struct message){.method = text_copy(request->method),
                                .path = fill_path(request->path, values, error),
                                .headers = json_pack("{ss}", "User-Agent", "idemrig"),
                                .has_body = request->body || request->json || request->form};
    if (!message->path || !fill_headers(message, request->headers, values, error))
        return false;
    if (options->key && carrier.header)
        add_key_header(message, options->key, &carrier);
    if (options->style == STYLE_TRACED)
        add_trace_headers(message);
    if (request->body)
        return fill_text_body(message, request->body, values, error);
    return !message->has_body ||
           fill_structured_body(message, request, values, options, &carrier, error);
}

bool message_init(struct message *message, const json_t *request, const json_t *values,
                  const struct message_options *options, struct error *error)
{
    static const struct message_options plain;
    options = options ? options : &plain;
    struct request_template template = request_template_from_json(request);
    const char *tool = template.tool; /* borrowed from `request`, which outlives `stripped` */
    json_t *stripped = options->anonymous ? request_without_credentials(request) : NULL;
    if (stripped)
        template = request_template_from_json(stripped);
    bool filled = fill(message, &template, values, options, error);
    json_decref(stripped);
    message->key = options->key ? text_copy(json_string_value(options->key)) : NULL;
    message->is_anonymous = options->anonymous;
    if (message->call_id)
        message->tool = tool;
    return filled;
}

void message_release(struct message *message)
{
    free(message->key);
    free(message->command);
    free(message->method);
    free(message->path);
    json_decref(message->headers);
    buffer_release(&message->body);
    *message = (struct message){0};
}
