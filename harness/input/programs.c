#include "harness/input/programs.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/requests.h"
#include "harness/input/server.h"
#include "harness/input/services.h"
#include "harness/input/template.h"

#include <regex.h>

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

json_t *program_read(struct node node)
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

static json_t *read_workers(struct node map)
{
    json_t *workers = json_object();
    node_foreach (node, map)
        json_object_set_new(workers, node.name, program_read(node));
    return workers;
}

CURLU *address_read(struct node node, const char *prefix)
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

char *address_part(CURLU *url, CURLUPart which)
{
    char *part = NULL;
    char *copy = text_copy(curl_url_get(url, which, &part, 0) == CURLUE_OK ? part : "");
    curl_free(part);
    return copy;
}

void programs_read(struct node target, json_t *settings)
{
    json_object_set_new(settings, "services", services_read(node_member(target, "services")));
    json_object_set_new(settings, "server", server_read(target));
    json_object_set_new(settings, "workers", read_workers(node_member(target, "workers")));
}
