#include "runner/openapi/api.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/node.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPERATIONS = 20000, MOST_SERVERS = 8, LONGEST_URL = 2048 };

/* A write's name may have 48 characters, and may need a number to be unique. */
enum { LONGEST_STEM = 42 };

static const char *const methods[][2] = {
    {"get", "GET"}, {"post", "POST"}, {"put", "PUT"}, {"patch", "PATCH"}, {"delete", "DELETE"},
};

const json_t *api_member(const struct api *api, const json_t *object, const char *name)
{
    return references_follow(api->references, json_object_get(object, name));
}

/* The URL of a Server Object, with the default of each variable. The caller frees. */
static char *server_url(const json_t *server)
{
    struct buffer url = {0};
    for (const char *at = member_text_or(server, "url", ""); *at && url.size < LONGEST_URL;) {
        const char *close = *at == '{' ? strchr(at, '}') : NULL;
        if (!close) {
            buffer_add(&url, at++, 1);
            continue;
        }
        const json_t *variable =
            member_named(json_object_get(server, "variables"), at + 1, (size_t)(close - at - 1));
        char *value = json_to_text(json_object_get(variable, "default"));
        buffer_printf(&url, "%.*s", LONGEST_URL, value);
        free(value);
        at = close + 1;
    }
    return buffer_take(&url);
}

/* Only the path is used: requests go to the server that idemrig starts. The caller frees. */
static char *server_base(const json_t *server)
{
    char *url = server_url(server);
    const char *host = strstr(url, "//");
    const char *path = host ? strchrnul(host + 2, '/') : url + strspn(url, ".");
    path += strspn(path, "/");
    size_t size = strcspn(path, "?#");
    while (size && path[size - 1] == '/')
        size--;
    char *base = text_format("%s%.*s", size ? "/" : "", (int)size, path);
    free(url);
    return base;
}

/* The caller frees. NULL if its URL has no port. */
static char *server_port(const json_t *server)
{
    char *url = server_url(server);
    const char *host = strstr(url, "//");
    const char *colon = host ? memrchr(host + 2, ':', strcspn(host + 2, "/")) : NULL;
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    char *port = digits ? text_format("%.*s", (int)digits, colon + 1) : NULL;
    free(url);
    return port;
}

static void read_servers(struct api *api)
{
    const json_t *servers = json_object_get(api->root, "servers");
    for (size_t i = 0; i < json_array_size(servers) && i < MOST_SERVERS; i++) {
        char *base = server_base(json_array_get(servers, i));
        if (!json_has_text(api->bases, base))
            json_array_append_new(api->bases, json_from_text(base));
        free(base);
        api->port = api->port ? api->port : server_port(json_array_get(servers, i));
    }
    /* A gateway may be what adds the base path, and none stands before the server here. */
    if (!json_has_text(api->bases, ""))
        json_array_append_new(api->bases, json_string(""));
}

static char *route_of(const char *path)
{
    struct buffer route = {0};
    for (const char *at = path; *at && !strchr("?#", *at); at++) {
        buffer_add(&route, at, 1);
        if (*at == '{')
            at += strcspn(at + 1, "}");
    }
    if (route.size && route.data[route.size - 1] == '/')
        route.data[--route.size] = '\0';
    return buffer_take(&route);
}

/* Past any /api and /v1 at the start, which tell no two writes apart. */
static const char *without_prefix(const char *path)
{
    for (;;) {
        size_t size = text_starts(path, "/api/") ? strlen("/api")
                      : text_starts(path, "/v") && isdigit((unsigned char)path[2])
                          ? 2 + strspn(path + 2, "0123456789.")
                          : 0;
        if (!size || path[size] != '/' || !path[size + 1])
            return path;
        path += size;
    }
}

/* The words of the path. A parameter at its end counts as `id`, and a POST needs no method. */
static char *name_stem(const char *method, const char *path)
{
    struct buffer words = {0};
    for (const char *at = without_prefix(path); *at; at++) {
        const char *close = *at == '{' ? strchr(at, '}') : NULL;
        if (close) {
            buffer_printf(&words, "%s", close[1 + strspn(close + 1, "/")] ? "" : "id");
            at = close;
        } else if (isalnum((unsigned char)*at) || *at == '_')
            buffer_add(&words, at, 1);
        else if (words.size && words.data[words.size - 1] != '-')
            buffer_add(&words, "-", 1);
    }
    if (words.size && words.data[words.size - 1] == '-')
        words.data[--words.size] = '\0';
    /* Of a long path the end says the most. */
    const char *kept = buffer_text(&words);
    size_t room = LONGEST_STEM - strlen("delete-");
    while (strlen(kept) > room && strchr(kept, '-'))
        kept = strchr(kept, '-') + 1;
    char *stem = text_is(method, "post") && isalpha((unsigned char)*kept)
                     ? text_format("%.*s", (int)room, kept)
                     : text_format("%s%s%.*s", method, *kept ? "-" : "", (int)room, kept);
    buffer_release(&words);
    return stem;
}

/* `taken` has, for each name, the last number that was put after it. */
static char *unique_name(json_t *taken, const char *method, const char *path)
{
    char *stem = name_stem(method, path);
    char *name = text_copy(stem);
    json_int_t number = member_integer(taken, stem);
    while (json_object_get(taken, name)) {
        free(name);
        name = text_format("%s-%lld", stem, ++number);
    }
    json_object_set_new(taken, stem, json_integer(number));
    json_object_set_new(taken, name, json_integer(1));
    free(stem);
    return name;
}

static void expect_type(const struct api *api, struct node node, json_type type)
{
    const json_t *value = references_follow(api->references, node.value);
    if (value && json_typeof(value) != type)
        node_reject(node, "expected a %s here", type == JSON_ARRAY ? "list" : "map");
}

/* Inside a schema, whatever makes no sense is passed over. Around it, that is a mistake. */
static void check_request(const struct api *api, struct node node)
{
    expect_type(api, node, JSON_OBJECT);
    expect_type(api, node_member(node, "requestBody"), JSON_OBJECT);
    expect_type(api, node_member(node_member(node, "requestBody"), "content"), JSON_OBJECT);
    struct node parameters = node_member(node, "parameters");
    expect_type(api, parameters, JSON_ARRAY);
    for (size_t i = 0; i < json_array_size(parameters.value); i++) {
        const json_t *parameter =
            references_follow(api->references, json_array_get(parameters.value, i));
        if (!member_text(parameter, "$ref") &&
            (!member_text(parameter, "name") || !member_text(parameter, "in")))
            node_reject(node_item(parameters, i), "a parameter needs `name` and `in`");
    }
}

static void add_operations(struct api *api, struct node path, json_t *names)
{
    const json_t *item = references_follow(api->references, path.value);
    if (references_is_broken(api->references, item) && node_fails_first(path))
        references_explain(api->references, item, path.reading->error);
    else if (member_text(item, "$ref"))
        json_object_set(api->remote_paths, path.name, json_object_get(item, "$ref"));
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        const json_t *value = api_member(api, item, methods[i][0]);
        if (!value)
            continue;
        check_request(api, node_member(path, methods[i][0]));
        const json_t *server = json_at(value, "/servers/0");
        server = server ? server : json_at(item, "/servers/0");
        struct api_operation *operation = allocate(sizeof *operation);
        *operation = (struct api_operation){.name = unique_name(names, methods[i][0], path.name),
                                            .method = methods[i][1],
                                            .path = path.name,
                                            .route = route_of(path.name),
                                            .base = server ? server_base(server) : NULL,
                                            .item = item,
                                            .value = value};
        operation->noun = noun_of_route(operation->route);
        list_append(&api->operations, operation);
    }
}

static void read_paths(struct api *api, struct node paths)
{
    json_t *names = json_object();
    paths.value = (json_t *)references_follow(api->references, paths.value);
    if (!json_is_object(paths.value) || member_text(paths.value, "$ref"))
        node_reject(paths, "expected `paths`, a map of the API's paths");
    node_foreach (path, paths) {
        if (paths.reading->failed || text_starts(path.name, "x-") || json_is_null(path.value))
            continue;
        if (*path.name != '/' || strlen(path.name) > LONGEST_URL)
            node_reject(path, "a path starts with / and has at most %d characters", LONGEST_URL);
        check_request(api, path);
        add_operations(api, path, names);
        if (api->operations.count > MOST_OPERATIONS)
            node_reject(path, "more than the limit of %d operations", MOST_OPERATIONS);
    }
    json_decref(names);
}

static void check_version(struct node root)
{
    struct node version = node_member(root, "openapi");
    char *text = json_to_text(version.value);
    if (node_member(root, "swagger").value)
        node_reject(node_member(root, "swagger"),
                    "this is Swagger 2.0, and init reads OpenAPI 3.0 and 3.1: convert it first");
    else if (!version.value)
        node_reject(root, "this is no OpenAPI file: it lacks a line such as `openapi: 3.1.0`");
    else if (!text_starts(text, "3."))
        node_reject(version, "init reads OpenAPI 3.0 and 3.1");
    free(text);
}

struct api *api_load(const char *path, struct error *error)
{
    struct document *document = document_load_foreign(path, error);
    if (!document)
        return NULL;
    struct reading reading = {.error = error};
    struct node root = node_root(document, &reading);
    check_version(root);
    if (reading.failed) {
        document_free(document);
        return NULL;
    }
    struct api *api = allocate(sizeof *api);
    *api = (struct api){.references = references_resolve(document, error),
                        .root = root.value,
                        .bases = json_array(),
                        .remote_paths = json_object()};
    if (api->references) {
        read_servers(api);
        read_paths(api, node_member(root, "paths"));
    }
    if (api->references && !reading.failed)
        return api;
    api_free(api);
    return NULL;
}

void api_free(struct api *api)
{
    if (!api)
        return;
    list_foreach (struct api_operation, operation, &api->operations) {
        free(operation->name);
        free(operation->route);
        free(operation->base);
    }
    list_release(&api->operations, free);
    json_decref(api->bases);
    json_decref(api->remote_paths);
    free(api->port);
    references_free(api->references);
    free(api);
}

const struct api_operation *api_find(const struct api *api, const char *method, const char *route,
                                     size_t size)
{
    list_foreach (const struct api_operation, operation, &api->operations)
        if (strncmp(operation->route, route, size) == 0 && !operation->route[size] &&
            text_is(operation->method, method))
            return operation;
    return NULL;
}
