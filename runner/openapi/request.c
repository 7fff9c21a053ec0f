#include "runner/openapi/request.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_EXAMPLES = 3, MOST_PARAMETERS = 1000, LONGEST_EXAMPLE = 32 << 10 };

#define HEADER_NAME_CHARACTERS \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.!#$%&'*+^`|~"

/* Steals `schema`. */
static void add_property(json_t *object, const char *name, json_t *schema, bool is_required)
{
    json_object_update_missing_new(object, json_pack("{s{}s[]}", "properties", "required"));
    json_object_set_new(json_object_get(object, "properties"), name, schema);
    if (is_required)
        json_array_append_new(json_object_get(object, "required"), json_string(name));
}

static void add_parameter(json_t *parts, const char *place, const char *name, json_t *schema,
                          bool is_required)
{
    if (!json_object_get(json_object_get(parts, "properties"), place))
        add_property(parts, place, json_object(), true);
    add_property(json_object_get(json_object_get(parts, "properties"), place), name, schema,
                 is_required);
}

/* The `example` of a parameter or a media type, then the value of each of its `examples`. */
static json_t *examples_of(const struct api *api, const json_t *holder)
{
    json_t *examples = json_array();
    json_array_append(examples, json_object_get(holder, "example"));
    const char *name;
    json_t *example;
    json_object_foreach (json_object_get(holder, "examples"), name, example)
        if (json_array_size(examples) < MOST_EXAMPLES)
            json_array_append(
                examples, json_object_get(references_follow(api->references, example), "value"));
    return examples;
}

/* HTTP or the body decides these, whatever a file says. */
static bool is_settable_header(const char *name)
{
    static const char *const fixed[] = {"Accept", "Content-Type",      "Content-Length",
                                        "Host",   "Transfer-Encoding", "Connection",
                                        "Cookie"};
    for (size_t i = 0; i < COUNT_OF(fixed); i++)
        if (strcasecmp(name, fixed[i]) == 0)
            return false;
    return header_name_is_valid(name);
}

bool header_name_is_valid(const char *name)
{
    return *name && !name[strspn(name, HEADER_NAME_CHARACTERS)];
}

static json_t *parameter_schema(const struct api *api, const json_t *parameter)
{
    const json_t *media =
        json_object_iter_value(json_object_iter(json_object_get(parameter, "content")));
    json_auto_t *examples = examples_of(api, parameter);
    return json_pack("{s[O*]sO*sO*}", "allOf", json_object_get(media ? media : parameter, "schema"),
                     "example", json_array_get(examples, 0), "description",
                     json_object_get(parameter, "description"));
}

/* `value` has had its references followed. */
static bool is_dead_end(struct api_request *request, const json_t *value)
{
    if (member_text(value, "$ref"))
        request->dead_end = value;
    return request->dead_end != NULL;
}

/* An operation's parameter replaces that of its path with the same name and place. */
static bool add_parameters(const struct api *api, struct api_request *request)
{
    const struct api_operation *operation = request->operation;
    json_auto_t *by_place = json_object();
    const json_t *lists[] = {api_member(api, operation->item, "parameters"),
                             api_member(api, operation->value, "parameters")};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t at = 0; at < json_array_size(lists[i]) && at < MOST_PARAMETERS; at++) {
            const json_t *parameter =
                references_follow(api->references, json_array_get(lists[i], at));
            if (is_dead_end(request, parameter))
                return false;
            json_object_update_new(by_place,
                                   json_pack("{s++O}", member_text_or(parameter, "in", ""), " ",
                                             member_text_or(parameter, "name", ""), parameter));
        }
    }
    const char *unused;
    json_t *parameter;
    json_object_foreach (by_place, unused, parameter) {
        const char *place = member_text(parameter, "in");
        const char *name = member_text_or(parameter, "name", "");
        if (text_has_word("path query", place) ||
            (text_is(place, "header") && is_settable_header(name)) ||
            (text_is(place, "cookie") && header_name_is_valid(name)))
            add_parameter(request->schema, place, name, parameter_schema(api, parameter),
                          member_flag(parameter, "required") || text_is(place, "path"));
    }
    return true;
}

/* A path's parameter that the file forgets to declare still needs a value. */
static void add_undeclared(const char *path, json_t *parts)
{
    for (const char *open = strchr(path, '{'); open && strchr(open, '}');
         open = strchr(open + 1, '{')) {
        char *name = text_format("%.*s", (int)strcspn(open + 1, "}"), open + 1);
        if (!json_object_get(json_at(parts, "/properties/path/properties"), name))
            add_parameter(parts, "path", name, json_object(), true);
        free(name);
    }
}

static enum body_kind kind_of(const char *media_type)
{
    char *bare = text_format("%.*s", (int)strcspn(media_type, "; "), media_type);
    const char *suffix = strrchr(bare, strchr(bare, '+') ? '+' : '/');
    enum body_kind kind = BODY_RAW;
    if (suffix && (strcasecmp(suffix + 1, "json") == 0 || text_is(bare, "*/*")))
        kind = BODY_JSON;
    else if (strcasecmp(bare, "application/x-www-form-urlencoded") == 0)
        kind = BODY_FORM;
    else if (strcasecmp(bare, "multipart/form-data") == 0)
        kind = BODY_MULTIPART;
    free(bare);
    return kind;
}

static bool add_body(const struct api *api, struct api_request *request)
{
    const json_t *body = api_member(api, request->operation->value, "requestBody");
    if (is_dead_end(request, body))
        return false;
    const char *media_type;
    json_t *media;
    json_object_foreach ((json_t *)api_member(api, body, "content"), media_type, media) {
        if (kind_of(media_type) > request->body_kind || text_is(media_type, "application/json")) {
            request->body_kind = kind_of(media_type);
            request->media_type = media_type;
            request->media = references_follow(api->references, media);
        }
    }
    if (!request->body_kind || text_is(request->operation->method, "GET")) {
        request->body_kind = BODY_NONE;
        return true;
    }
    json_t *schema = json_object_get(request->media, "schema");
    /* Only its example can say what XML or the like looks like. */
    if (request->body_kind == BODY_RAW)
        schema = json_pack("{ss}", "type", "string");
    else
        schema = schema ? json_incref(schema) : json_pack("{ss}", "type", "object");
    add_property(request->schema, "body", schema, true);
    return true;
}

/* An example of the parts, or NULL. One of JSON is often written as a string of it. */
static json_t *parts_with_body(enum body_kind kind, json_t *body)
{
    json_t *parsed =
        kind != BODY_RAW && json_is_string(body) && json_string_length(body) < LONGEST_EXAMPLE
            ? json_loads(json_string_value(body), 0, NULL)
            : NULL;
    json_t *value = parsed ? parsed : json_incref(body);
    bool fits =
        kind == BODY_RAW ? json_is_string(value) : kind == BODY_JSON || json_is_object(value);
    if (fits)
        return json_pack("{so}", "body", value);
    json_decref(value);
    return NULL;
}

static void add_sample(const struct api *api, struct api_request *request,
                       const struct sample_style *style)
{
    const json_t *dead_end = NULL;
    struct sample *sample = sample_new(api->references, request->schema, style, &dead_end);
    request->dead_end = request->dead_end ? request->dead_end : dead_end;
    bool is_new = sample != NULL;
    list_foreach (const struct sample, earlier, &request->samples)
        is_new = is_new && !json_equal(earlier->value, sample->value);
    if (is_new)
        list_append(&request->samples, sample);
    else
        sample_free(sample);
}

bool api_request_init(struct api_request *request, const struct api *api,
                      const struct api_operation *operation)
{
    *request = (struct api_request){operation, .schema = json_pack("{ss}", "type", "object")};
    if (is_dead_end(request, operation->value) || !add_parameters(api, request) ||
        !add_body(api, request))
        return false;
    add_undeclared(operation->path, request->schema);

    json_auto_t *examples = request->body_kind ? examples_of(api, request->media) : NULL;
    for (size_t i = 0; i < json_array_size(examples); i++) {
        json_auto_t *parts = parts_with_body(request->body_kind, json_array_get(examples, i));
        if (parts)
            add_sample(api, request, &(struct sample_style){.example = parts});
    }
    static const struct sample_style styles[] = {
        {0}, {.ignores_examples = true}, {.branch = 1}, {.branch = 2}, {.fills_optional = true}};
    for (size_t i = 0; i < (request->body_kind ? COUNT_OF(styles) : 1); i++) {
        const json_t *dead_end = request->dead_end;
        add_sample(api, request, &styles[i]);
        request->dead_end =
            i ? dead_end : request->dead_end; /* the later ones may be done without */
        /* Every branch has then been tried, at some cost, so no other style would do better. */
        const struct sample *last = list_last(&request->samples);
        if (!last || last->is_cut_short)
            break;
    }
    return request->samples.count > 0;
}

void api_request_explain(const struct api_request *request, const struct api *api,
                         struct error *error)
{
    if (request->dead_end)
        references_explain(api->references, request->dead_end, error);
    else
        error_set(error, "its schema is too intricate, or needs a request of more than %d KiB",
                  LARGEST_SAMPLE >> 10);
}

void api_request_release(struct api_request *request)
{
    list_foreach (struct sample, sample, &request->samples)
        sample_free(sample);
    list_release(&request->samples, NULL);
    json_decref(request->schema);
}
