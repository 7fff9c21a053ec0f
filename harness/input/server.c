#include "harness/input/server.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/paths.h"
#include "harness/input/programs.h"
#include "harness/input/requests.h"

#include <arpa/inet.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { DEFAULT_START_TIMEOUT = 30000, LARGEST_CA = 4 << 20 };

static bool is_loopback(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || text_is(host, "[::1]");
}

/* The absolute path of a file of certificates, as a new value; NULL if there is no such file. */
static json_t *read_ca(struct node node)
{
    char *path = path_read(node);
    struct stat facts;
    bool is_file = path && stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    BIO *file = is_file && facts.st_size <= LARGEST_CA ? BIO_new_file(path, "r") : NULL;
    X509 *first = file ? PEM_read_bio_X509_AUX(file, NULL, NULL, "") : NULL;
    if (path && !first)
        node_reject(node, "ca: expected a file of certificates in PEM form, of at most %d MiB",
                    LARGEST_CA >> 20);
    json_t *value = first ? json_string_nocheck(path) : NULL;
    X509_free(first);
    BIO_free(file);
    free(path);
    return value;
}

/* The address says whether there is TLS, so `scheme` is needed only for h2c. */
static void read_attached_scheme(struct node server, bool has_tls, json_t *attached)
{
    const char *scheme = member_text_or(server.value, "scheme", has_tls ? "https" : "http");
    struct node ca = node_member(server, "ca");
    json_object_set_new(attached, "scheme", json_string(scheme));
    if (text_is(scheme, "https") != has_tls)
        node_reject(node_member(server, "scheme"), "scheme: %s needs a `url` that starts with %s",
                    scheme, has_tls ? "http://" : "https://");
    if (ca.value && !has_tls)
        node_reject(ca, "ca: only a `url` that starts with https:// has a certificate to verify");
    else if (ca.value)
        json_object_set_new(attached, "ca", read_ca(ca));
}

static json_t *read_attached(struct node server)
{
    struct node node = node_member(server, "url");
    const char *allowed = member_text(server.value, "allow_host");
    CURLU *url = address_read(node, "");
    char *whole = address_part(url, CURLUPART_URL);
    char *host = address_part(url, CURLUPART_HOST);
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
    read_attached_scheme(server, text_starts(whole, "https://"), attached);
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
                           ? program_read(node)
                           : json_pack("{so}", "env", texts_read(node_member(node, "env")));
    json_object_update_missing(json_object_get(previous, "env"), json_object_get(server, "env"));
    json_object_del(previous, "ports"); /* they are the server's, to which it may add */
    return previous;
}

json_t *server_read(struct node target)
{
    struct node node = node_member(target, "server");
    bool attached = node_member(node, "url").value;
    /* With none, the write's command is the subject: see drivers/command_subject.c. */
    json_t *server =
        attached     ? read_attached(node)
        : node.value ? program_read(node)
                     : json_pack("{sb ss s{} s[]}", "is_absent", true, "run", "", "env", "ports");

    node_copy(node, "mcp", server);
    node_copy(node, "scheme", server);
    if (member_is(server, "mcp", "stdio") && member_text(server, "scheme"))
        node_reject(node_member(node, "scheme"), "scheme: a server on stdio has none");
    if (node_member(node, "previous").value)
        json_object_set_new(server, "previous",
                            read_previous(node_member(node, "previous"), server));
    json_int_t instances = attached ? 1 : integer_or(node, "instances", 2);
    json_object_set_new(server, "instances", json_integer(instances));
    node_copy(node, "spares", server);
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
