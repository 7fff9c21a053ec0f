#include "harness/input/requests.h"

#include "harness/base/base64.h"
#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/json_exact.h"
#include "harness/base/memory.h"
#include "harness/input/source.h"
#include "harness/input/template.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t\r\n"

static const char *const bodies[] = {"json", "form", "body", NULL};

json_t *texts_read(struct node map)
{
    json_t *texts = json_object();
    node_foreach (member, map)
        json_object_set_new(texts, member.name, json_string(node_text(member)));
    return texts;
}

json_t *command_read(struct node node)
{
    if (node.value && strstr(node_text(node), NO_BREAK_SPACE))
        node_reject(node, "the shell would not split this command at its no-break spaces");
    return json_string(node_text(node));
}

json_t *duration_read(struct node node)
{
    int64_t milliseconds = 0;
    if (!duration_parse(node_text(node), &milliseconds) || milliseconds == 0)
        node_reject(node, "%s: must be longer than zero", node.name);
    return json_integer(milliseconds);
}

/* A placeholder that stands alone is a link, such as a captured Location. */
static bool starts_like_path(const char *text)
{
    struct placeholder link;
    return text_starts(text, "/") ||
           (template_find(text, &link) && link.start == text && !*link.end);
}

static bool has_blank_outside_placeholders(const char *text)
{
    struct placeholder found;
    for (; template_find(text, &found); text = found.end)
        if (text + strcspn(text, BLANKS) < found.start)
            return true;
    return strpbrk(text, BLANKS) != NULL;
}

static void read_request_line(struct node node, json_t *request)
{
    char *line = text_copy(node_text(node) + strspn(node_text(node), BLANKS));
    for (char *end = line + strlen(line); end > line && strchr(BLANKS, end[-1]); end--)
        end[-1] = '\0';
    size_t size = 0;
    for (; isalpha((unsigned char)line[size]); size++)
        line[size] = (char)toupper((unsigned char)line[size]);
    const char *path = line + size + strspn(line + size, BLANKS);

    if (text_starts(path, "http://") || text_starts(path, "https://"))
        node_reject(node, "requests go to the server, so give only the path\n"
                          "To ask another program, use a command: {run: curl -fsS URL}");
    else if (size == 0 || path == line + size || !starts_like_path(path))
        node_reject(node, "expected a method and a path, such as POST /notes");
    else if (has_blank_outside_placeholders(path))
        node_reject(node, "a path cannot contain a space: write %%20, and nothing after the path");
    json_object_set_new(request, "method", json_stringn(line, size));
    json_object_set_new(request, "path", json_string(path));
    free(line);
}

/* Whether a bare string is a request. `head FILE` is a command, so HEAD must be in capitals. */
static bool looks_like_request(const char *text)
{
    static const char *const methods[] = {"GET ",   "HEAD ",   "POST ",   "PUT ",
                                          "PATCH ", "DELETE ", "OPTIONS "};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        size_t size = strlen(methods[i]);
        if (text_starts(text, methods[i]))
            return true;
        if (strncasecmp(text, methods[i], size) == 0 && !text_starts(text, "head"))
            return starts_like_path(text + size + strspn(text + size, BLANKS));
    }
    return false;
}

/* The name under which `headers` has this header, in whatever case, or NULL. */
static const char *header_spelling(json_t *headers, const char *name)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (headers, key, value)
        if (strcasecmp(key, name) == 0)
            return key;
    return NULL;
}

/* A header's or a field's value, with each scalar in it as the text that was typed. */
static json_t *read_field(struct node node)
{
    if (json_is_object(node.value))
        return texts_read(node);
    if (!json_is_array(node.value))
        return json_string(node_text(node));
    json_t *items = json_array();
    for (size_t i = 0; i < node_count(node); i++)
        json_array_append_new(items, read_field(node_item(node, i)));
    return items;
}

static void read_headers(struct node map, json_t *headers)
{
    node_foreach (header, map) {
        const char *first = header_spelling(map.value, header.name);
        if (!text_is(first, header.name))
            node_reject(header, "duplicate header: '%s' is already set", first);
        json_object_del(headers, header_spelling(headers, header.name));
        json_object_set_new(headers, header.name, read_field(header));
    }
}

bool headers_ask_for_multipart(json_t *headers)
{
    const char *name = header_spelling(headers, "Content-Type");
    const char *type = name ? member_text_or(headers, name, "") : "";
    return strncasecmp(type, "multipart/", strlen("multipart/")) == 0;
}

static void check_part(struct node part, json_t *headers)
{
    struct node content = node_choice(part, (const char *const[]){"text", "base64", NULL});
    struct buffer bytes = {0};
    if (!headers_ask_for_multipart(headers))
        node_reject(part, "a file in a form needs the header Content-Type: multipart/form-data");
    else if (!content.value)
        node_reject(part, "a file in a form needs `text` or `base64`");
    else if (text_is(content.name, "base64") && !base64_decode(node_text(content), &bytes))
        node_reject(content, "base64: expected padded base64 on one line");
    buffer_release(&bytes);
}

static json_t *read_form(struct node map, json_t *headers)
{
    json_t *form = json_object();
    node_foreach (field, map) {
        for (size_t i = 0; i < node_count(field); i++)
            if (json_is_object(node_item(field, i).value))
                check_part(node_item(field, i), headers);
        json_object_set_new(form, field.name, read_field(field));
    }
    return form;
}

/* A copy in which a decimal keeps every digit that was typed. */
static json_t *read_json(struct node node)
{
    if (json_is_real(node.value) && node_text(node)) {
        json_auto_t *exact = json_load_keeping_decimals(node_text(node));
        if (json_large_number(exact))
            return json_incref(exact);
    }
    json_t *copy = json_copy(node.value);
    for (size_t i = 0; i < json_array_size(node.value); i++)
        json_array_set_new(copy, i, read_json(node_item(node, i)));
    node_foreach (member, node)
        json_object_set_new(copy, member.name, read_json(member));
    return copy;
}

static void read_body(struct node node, json_t *request)
{
    struct node body = node_choice(node, bodies);
    if (!body.value)
        return;
    for (size_t i = 0; bodies[i]; i++)
        json_object_del(request, bodies[i]);
    if (text_is(body.name, "form"))
        json_object_set_new(request, "form", read_form(body, json_object_get(request, "headers")));
    else if (text_is(body.name, "body"))
        json_object_set_new(request, "body", json_string(node_text(body)));
    else
        json_object_set_new(request, "json", read_json(body));
}

/* A tool call is a request whose body is a JSON-RPC call. The driver adds the path and the id. */
static void read_tool_call(struct node node, json_t *request)
{
    if (!json_object_get(node.value, "tool") && !member_flag(request, "is_tool"))
        node_reject(node, "`arguments` and `params` go with `tool`");
    if (node_choice(node, bodies).value || json_object_get(node.value, "request"))
        node_reject(node, "a tool call has `arguments`, and no request line or body");
    const json_t *base = json_at(request, "/json/params");
    const json_t *more = json_object_get(node.value, "params");
    json_t *params = json_pack("{sO*s{}}", "name", json_object_get(base, "name"), "arguments");
    json_object_update(params, (json_t *)(more ? more : base));
    json_object_set(params, "arguments", json_object_get(base, "arguments"));
    json_object_set(params, "name", json_object_get(node.value, "tool"));
    node_copy(node, "arguments", params);
    json_object_update_new(request, json_pack("{sbsssss{ssssso}}", "is_tool", true, "method",
                                              "POST", "path", "/", "json", "jsonrpc", "2.0",
                                              "method", "tools/call", "params", params));
}

static void check_transport(struct node node, const json_t *request)
{
    const json_t *mcp = json_at(document_root(node.document), "/server/mcp");
    if (!json_at(document_root(node.document), "/server") &&
        !text_starts(node.pointer, "/services"))
        node_reject(node, "the setting 'server' is missing, so nothing takes this request\n"
                          "For example, server: {run: node server.js, env: {PORT: \"{{port}}\"}}");
    if (member_flag(request, "is_tool") && !mcp)
        node_reject(node, "a tool call needs `mcp: /path` or `mcp: stdio` under `server`");
    if (!member_flag(request, "is_tool") && text_is(json_string_value(mcp), "stdio") &&
        !text_starts(node.pointer, "/services"))
        node_reject(node, "a server on stdio takes no HTTP request: use `tool`, `run` or `file`");
}

json_t *request_read(struct node node, const json_t *base)
{
    if (json_object_get(node.value, "run"))
        node_reject(node_member(node, "run"), "this takes a request, and no command");
    json_t *request = base ? json_deep_copy(base) : json_pack("{s{}}", "headers");
    struct node line = json_is_string(node.value) ? node : node_member(node, "request");
    if (json_object_get(node.value, "tool") || json_object_get(node.value, "arguments") ||
        json_object_get(node.value, "params")) {
        read_tool_call(node, request);
    } else if (line.value) {
        read_request_line(line, request);
        if (json_object_del(request, "is_tool") == 0)
            json_object_del(request, "json");
    } else if (!base) {
        node_reject(node, "'%s' needs `request`, such as POST /notes, `tool` or `run`", node.name);
    }
    check_transport(node, request);
    read_headers(node_member(node, "headers"), json_object_get(request, "headers"));
    read_body(node, request);
    node_copy(node, "capture", request);
    return request;
}

/* What a call or effect does: a request, a command or, for an effect, a file to read. */
static json_t *read_action(struct node node, const char *expected)
{
    if (json_is_string(node.value))
        return looks_like_request(node_text(node)) ? request_read(node, NULL)
                                                   : json_pack("{so}", "run", command_read(node));
    struct node action =
        node_choice(node, (const char *const[]){"request", "tool", "run", "file", NULL});
    if (!action.value)
        node_reject(node, "expected %s here", expected);
    if (text_is(action.name, "request") || text_is(action.name, "tool"))
        return request_read(node, NULL);

    static const char *const request_parts[] = {"headers", "json",      "form",  "body",
                                                "next",    "arguments", "params"};
    for (size_t i = 0; i < COUNT_OF(request_parts); i++)
        if (json_object_get(node.value, request_parts[i]))
            node_reject(node_member(node, request_parts[i]),
                        "'%s' goes with `request`, not with `%s`", request_parts[i], action.name);
    node_foreach (capture, node_member(node, "capture"))
        if (json_is_object(capture.value))
            node_reject(capture,
                        "a command has no headers: capture a pointer, or \"\" for all it prints");
    json_t *command =
        json_pack("{so}", action.name,
                  text_is(action.name, "run") ? command_read(action) : json_incref(action.value));
    node_copy(node, "capture", command);
    return command;
}

json_t *write_read(struct node node, const json_t *base)
{
    bool has_command = json_object_get(node.value, "run");
    bool has_request =
        json_object_get(node.value, "request") || json_object_get(node.value, "tool");
    if (!has_command && (has_request || !json_object_get(base, "run")))
        return request_read(node, json_object_get(base, "run") ? NULL : base);
    if (!has_command) {
        node_reject(node, "`write` is a command, so this needs a whole `run` of its own");
        return json_object();
    }
    json_t *command = read_action(node, "`run`");
    if (!json_object_get(command, "capture"))
        json_object_set(command, "capture", json_object_get(base, "capture"));
    return command;
}

json_t *call_read(struct node node)
{
    json_t *call = read_action(node, "`request` or `run`");
    node_copy(node, "matches", call);
    struct node lasts = node_member(node, "lasts");
    if (lasts.value && !text_starts(node.pointer, "/setup"))
        node_reject(lasts, "only a call in `setup` can have 'lasts'");
    if (lasts.value)
        json_object_set_new(call, "lasts", duration_read(lasts));
    return call;
}

json_t *calls_read(struct node node)
{
    json_t *calls = json_array();
    for (size_t i = 0; i < node_count(node); i++)
        json_array_append_new(calls, call_read(node_item(node, i)));
    return calls;
}

static json_t *read_effect(struct node node)
{
    json_t *effect = read_action(node, "`request`, `run` or `file`");
    node_copy(node, "select", effect);
    node_copy(node, "number", effect);
    node_copy(node, "each", effect);
    node_copy(node, "next", effect);
    if (member_text(effect, "next"))
        json_object_set_new(effect, "next", json_pack("{ss}", "url", member_text(effect, "next")));

    struct node each = node_member(node, "each");
    if (!each.value != !json_object_get(node.value, "number"))
        node_reject(
            each,
            "'number' and 'each' go together: where the number is, and how far one write moves it");
    else if (each.value && json_number_value(each.value) == 0)
        node_reject(each, "each: a write must move the number, so this cannot be 0");
    return effect;
}

bool effects_are_single(struct node effects)
{
    node_foreach (member, effects)
        if (!json_is_object(member.value))
            return true;
    return json_object_size(effects.value) == 0;
}

json_t *effects_read(struct node node)
{
    json_t *effects = json_object();
    if (effects_are_single(node))
        json_object_set_new(effects, "effects", read_effect(node));
    else
        node_foreach (effect, node)
            json_object_set_new(effects, effect.name, read_effect(effect));
    return effects;
}
