#include "harness/input/services.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/nearest.h"
#include "harness/input/presets.h"
#include "harness/input/programs.h"
#include "harness/input/requests.h"
#include "harness/input/template.h"

#include <string.h>

/* A Unix socket is a host with no port. NULL if the address is not spelled as one. */
static json_t *read_unix_socket(struct node node)
{
    struct error ignored; /* address_read reports it */
    char *path = template_fill(node_text(node), NULL, LANDS_PLAIN, &ignored);
    bool is_socket =
        path && (*path == '@' || *path == '/' || (!strchr(path, ':') && strchr(path, '/')));
    json_t *service = is_socket ? json_pack("{sb so si s{} s[]}", "external", true, "host",
                                            json_from_text(path), "port", 0, "env", "ports")
                                : NULL;
    free(path);
    return service;
}

static json_t *read_address(struct node node)
{
    json_t *unix_socket = read_unix_socket(node);
    if (unix_socket)
        return unix_socket;
    CURLU *url = address_read(node, "http://");
    char *host = address_part(url, CURLUPART_HOST);
    char *port = address_part(url, CURLUPART_PORT);
    int number = (int)strtol(port, NULL, 10);
    if (!*host || number == 0)
        node_reject(
            node, "external: expected HOST:PORT, such as 127.0.0.1:6379, or a Unix socket's path");
    json_t *service = json_pack("{sb ss si s{} s[]}", "external", true, "host", host, "port",
                                number, "env", "ports");
    free(port);
    free(host);
    curl_url_cleanup(url);
    return service;
}

static json_t *read_external(struct node node)
{
    json_t *service = read_address(node_member(node, "external"));
    struct node reset = node_member(node, "reset");
    struct node disposable = node_member(node, "disposable");
    if (reset.value && json_is_false(disposable.value))
        node_reject(disposable, "a store with `reset` loses its data, so it is disposable");
    if (reset.value)
        json_object_set_new(service, "reset", command_read(reset));
    if (reset.value || json_is_true(disposable.value))
        json_object_set_new(service, "disposable", json_true());
    node_copy(node, "holds_times", service);
    return service;
}

static void reject_unknown_preset(struct node use)
{
    struct buffer known = {0};
    struct nearest nearest = {.typed = node_text(use)};
    list_foreach (const struct preset, preset, presets_list()) {
        buffer_printf(&known, "%s%s", known.size ? ", " : "", preset->name);
        nearest_offer(&nearest, preset->name);
    }
    const struct preset *meant = preset_for_image(node_text(use));
    if (meant || nearest.best)
        node_reject(use, "unknown preset '%.80s'; did you mean '%s'?", node_text(use),
                    meant ? meant->name : nearest.best);
    else
        node_reject(use,
                    "unknown preset '%.80s': expected one of %s\n"
                    "Any other store is started by its command: {run: COMMAND --port {{port}}}",
                    node_text(use), buffer_text(&known));
    buffer_release(&known);
}

static json_t *read_preset(struct node node)
{
    if (!preset_find(member_text(node.value, "use")))
        reject_unknown_preset(node_member(node, "use"));
    if (text_is(node.name, "provider") && json_at(document_root(node.document), "/provider"))
        node_reject(node,
                    "{{provider.url}} is taken by `provider`; give this service another name");
    json_t *service = json_pack("{so s[]}", "env", texts_read(node_member(node, "env")), "ports");
    node_copy(node, "use", service);
    node_copy(node, "task_limit", service);
    if (node_member(node, "args").value)
        json_object_set_new(service, "args", command_read(node_member(node, "args")));
    if (node_member(node, "ready").value)
        json_object_set_new(service, "ready", call_read(node_member(node, "ready")));
    return service;
}

static json_t *read_service(struct node node)
{
    if (node_member(node, "external").value)
        return read_external(node);
    return node_member(node, "use").value ? read_preset(node) : program_read(node);
}

void services_offer(struct scope *scope, const json_t *services)
{
    const char *name;
    json_t *service;
    json_object_foreach ((json_t *)services, name, service) {
        scope_add(scope, name, "host");
        scope_add(scope, name, "port");
        if (json_object_get(service, "use"))
            scope_add(scope, name, "url");
    }
}

json_t *services_read(struct node map)
{
    json_t *services = json_object();
    node_foreach (node, map) {
        struct node tool = node_member(node_member(node, "ready"), "tool");
        if (tool.value)
            node_reject(tool, "only the server has tools: use `request`, `run` or `file`");
        json_object_set_new(services, node.name, read_service(node));
    }
    return services;
}
