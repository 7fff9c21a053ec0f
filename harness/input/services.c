#include "harness/input/services.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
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

static json_t *read_external(struct node node)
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

json_t *services_read(struct node map)
{
    json_t *services = json_object();
    node_foreach (node, map) {
        struct node external = node_member(node, "external");
        struct node tool = node_member(node_member(node, "ready"), "tool");
        if (tool.value)
            node_reject(tool, "only the server has tools: use `request`, `run` or `file`");
        json_object_set_new(services, node.name,
                            external.value ? read_external(external) : program_read(node));
    }
    return services;
}
