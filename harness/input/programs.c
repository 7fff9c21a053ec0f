#include "harness/input/programs.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/requests.h"
#include "harness/input/template.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <regex.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_START_TIMEOUT = 30000 };

static bool starts_container(const char *command)
{
    regex_t pattern;
    if (regcomp(&pattern,
                "(^|[;&|])[[:space:]]*((sudo|exec|env|[A-Z_]+=[^ ]*) +)*([^ ]*/)?"
                "(docker|podman)(-compose)?([[:space:]]|$)",
                REG_EXTENDED | REG_NOSUB | REG_NEWLINE) != 0)
        must(NULL);
    bool found = regexec(&pattern, command, 0, NULL, 0) == 0;
    regfree(&pattern);
    return found;
}

static json_t *read_program(struct node node)
{
    struct node run = node_member(node, "run");
    if (starts_container(node_text(run)))
        node_reject(
            run,
            "a container runs outside idemrig's reach: it cannot be held, killed or given a clock\n"
            "Run the program itself, or start the container first and name it: a store as "
            "{external: HOST:PORT}, a server as {url: URL}");
    json_t *program = json_pack("{so so s[]}", "run", command_read(run), "env",
                                texts_read(node_member(node, "env")), "ports");
    if (node_member(node, "ready").value)
        json_object_set_new(program, "ready", call_read(node_member(node, "ready")));
    node_copy(node, "unprivileged", program);
    node_copy(node, "task_limit", program);
    node_copy(node, "instances", program);
    return program;
}

/* An address is needed before anything starts, so only {{env.NAME}} can be part of it. */
static CURLU *read_address(struct node node, const char *prefix)
{
    struct error cause;
    char *address = template_fill(node_text(node), NULL, LANDS_PLAIN, &cause);
    if (!address)
        node_reject(node, "%s", cause.text);
    char *text = text_format("%s%s", prefix, address ? address : "");
    CURLU *url = must(curl_url());
    if (curl_url_set(url, CURLUPART_URL, text, 0) != CURLUE_OK) {
        curl_url_cleanup(url);
        url = must(curl_url()); /* empty, so that each of its parts is missing */
    }
    free(text);
    free(address);
    return url;
}

/* "" where the URL has no such part. The caller frees. */
static char *url_part(CURLU *url, CURLUPart which)
{
    char *part = NULL;
    char *copy = text_copy(curl_url_get(url, which, &part, 0) == CURLUE_OK ? part : "");
    curl_free(part);
    return copy;
}

/* A Unix socket is a host with no port. NULL if the address is not spelled as one. */
static json_t *read_unix_socket(struct node node)
{
    struct error ignored; /* read_address reports it */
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
    CURLU *url = read_address(node, "http://");
    char *host = url_part(url, CURLUPART_HOST);
    char *port = url_part(url, CURLUPART_PORT);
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

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || text_is(host, "[::1]");
}

static json_t *read_attached(struct node server)
{
    struct node node = node_member(server, "url");
    const char *allowed = member_text(server.value, "allow_host");
    CURLU *url = read_address(node, "");
    char *whole = url_part(url, CURLUPART_URL);
    char *host = url_part(url, CURLUPART_HOST);
    if ((!text_starts(whole, "http://") && !text_starts(whole, "https://")) || strpbrk(whole, "?#"))
        node_reject(
            node,
            "url: expected an http or https address with no query, such as http://127.0.0.1:8080");
    else if (!is_loopback(host) && (!allowed || strcasecmp(allowed, host) != 0))
        node_reject(node,
                    "%s is not this machine, and a check sends it many real writes\n"
                    "If it is yours to test, add to `server`: allow_host: \"%s\"",
                    host, host);

    size_t size = strlen(whole);
    while (size > 0 && whole[size - 1] == '/')
        size--;
    json_t *attached = json_pack("{ss% s{} s[]}", "url", whole, size, "env", "ports");
    node_copy(server, "allow_host", attached);
    if (node_member(server, "ready").value)
        json_object_set_new(attached, "ready", call_read(node_member(server, "ready")));
    free(host);
    free(whole);
    curl_url_cleanup(url);
    return attached;
}

static json_int_t integer_or(struct node map, const char *name, json_int_t fallback)
{
    return json_object_get(map.value, name) ? member_integer(map.value, name) : fallback;
}

/* What it leaves out is as in `server`, and `env` merges. */
static json_t *read_previous(struct node node, const json_t *server)
{
    json_t *previous = node_member(node, "run").value
                           ? read_program(node)
                           : json_pack("{so}", "env", texts_read(node_member(node, "env")));
    json_object_update_missing(json_object_get(previous, "env"), json_object_get(server, "env"));
    json_object_del(previous, "ports"); /* they are the server's, to which it may add */
    return previous;
}

static json_t *read_server(struct node target)
{
    struct node node = node_member(target, "server");
    bool attached = node_member(node, "url").value;
    json_t *server = attached ? read_attached(node) : read_program(node);

    node_copy(node, "mcp", server);
    if (node_member(node, "previous").value)
        json_object_set_new(server, "previous",
                            read_previous(node_member(node, "previous"), server));
    json_int_t instances = attached ? 1 : integer_or(node, "instances", 2);
    json_object_set_new(server, "instances", json_integer(instances));
    json_object_set_new(server, "spares",
                        json_integer(instances == 1 ? 0 : integer_or(node, "spares", 1)));
    if (instances == 1 && integer_or(node, "spares", 0) > 0)
        node_reject(node_member(node, "spares"),
                    "a spare runs beside the server, which `instances: 1` rules out");

    struct node timeout = node_member(node, "start_timeout");
    if (timeout.value && node_member(target, "start_timeout").value)
        node_reject(timeout, "start_timeout is also set at the top level; keep one");
    if (!timeout.value)
        timeout = node_member(target, "start_timeout");
    json_object_set_new(server, "start_timeout",
                        timeout.value ? duration_read(timeout)
                                      : json_integer(DEFAULT_START_TIMEOUT));
    return server;
}

static json_t *read_programs(struct node map)
{
    json_t *programs = json_object();
    node_foreach (node, map) {
        struct node external = node_member(node, "external");
        struct node tool = node_member(node_member(node, "ready"), "tool");
        if (tool.value)
            node_reject(tool, "only the server has tools: use `request`, `run` or `file`");
        json_object_set_new(programs, node.name,
                            external.value ? read_external(external) : read_program(node));
    }
    return programs;
}

void programs_read(struct node target, json_t *settings)
{
    json_object_set_new(settings, "services", read_programs(node_member(target, "services")));
    json_object_set_new(settings, "server", read_server(target));
    json_object_set_new(settings, "workers", read_programs(node_member(target, "workers")));
}
