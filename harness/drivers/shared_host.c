#include "harness/drivers/shared_host.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"
#include "harness/process/port.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int port_of(const char *address)
{
    return (int)strtol(strrchr(address, ':') + 1, NULL, 10);
}

/* The length of the "127.0.0.1:" or the like that `text` starts with, or 0. */
static size_t loopback_prefix(const char *text)
{
    static const char *const prefixes[] = {"127.0.0.1:", "[::1]:", "localhost:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(text, prefixes[i]))
            return strlen(prefixes[i]);
    return 0;
}

/*
 * `text` with each loopback address that has the port `from` changed to the address `to`. The name
 * localhost is kept, as it stands for either host. The caller frees.
 */
static char *change_address(const char *text, int from, const char *to)
{
    struct buffer changed = {0};
    while (*text) {
        size_t prefix = loopback_prefix(text);
        char *end = NULL;
        if (prefix && isdigit((unsigned char)text[prefix]) &&
            strtol(text + prefix, &end, 10) == from) {
            bool is_name = isalpha((unsigned char)*text);
            buffer_printf(&changed, "%s%s", is_name ? "localhost" : "",
                          is_name ? strrchr(to, ':') : to);
            text = end;
        } else {
            buffer_add(&changed, text++, 1);
        }
    }
    return buffer_take(&changed);
}

char *shared_host_point_links_at(const struct shared_host *host, const char *address,
                                 const char *text)
{
    return host->port ? change_address(text, host->port->number, address) : text_copy(text);
}

/*
 * The headers with the shared Host added, as a new object. An Origin or a Referer that names the
 * instance is changed too, because a server may compare it with Host.
 */
static json_t *under_shared_host(json_t *headers, int own, const char *shared)
{
    json_t *changed = json_pack("{ss}", "Host", shared);
    const char *name;
    json_t *value;
    json_object_foreach (headers, name, value) {
        if (json_is_array(value)) {
            json_object_set(changed, name, value);
            continue;
        }
        if (strlen(json_string_value(value)) < json_string_length(value))
            continue; /* http.c sends one with a NUL in it by itself */
        char *text = change_address(json_string_value(value), own, shared);
        json_object_set_new(changed, name, json_string_nocheck(text));
        free(text);
    }
    return changed;
}

static bool names_host(json_t *headers)
{
    const char *name;
    json_t *value;
    json_object_foreach (headers, name, value)
        if (strcasecmp(name, "Host") == 0)
            return true;
    return false;
}

json_t *shared_host_headers(struct shared_host *host, enum host_use use, const char *address,
                            json_t *headers)
{
    /* A target whose write sets its own Host has no use for a shared one. */
    if (use == HOST_SHARED_FOR_WRITE && names_host(headers))
        host->state = SHARED_HOST_DROPPED;
    if (use == HOST_OWN || host->state == SHARED_HOST_DROPPED || names_host(headers))
        return NULL;
    if (!host->port) {
        host->port = port_reserve();
        if (!host->port)
            return NULL;
        host->address =
            text_format("%.*s%d", (int)loopback_prefix(address), address, host->port->number);
    }
    return under_shared_host(headers, port_of(address), host->address);
}

/* How servers answer a Host that they do not know. None of these applies the request. */
static bool may_refuse_host(long status)
{
    static const long refusals[] = {301, 307, 308, 400, 401, 403, 404, 421};
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        if (status == refusals[i])
            return true;
    return false;
}

bool shared_host_note_answer(struct shared_host *host, enum host_use use, int status)
{
    if (host->state == SHARED_HOST_ACCEPTED)
        return false;
    if (may_refuse_host(status))
        return true;
    if (use == HOST_SHARED_FOR_WRITE && host->state == SHARED_HOST_UNTRIED)
        host->state = SHARED_HOST_ACCEPTED;
    return false;
}

bool shared_host_note_second_answer(struct shared_host *host, int status)
{
    if (may_refuse_host(status))
        return true;
    /*
     * Any other failure may be caused by the repeat itself, as when the first refusal left the key
     * taken. The first answer is then the true one.
     */
    if (!status || status >= 400)
        return false;
    host->state = SHARED_HOST_DROPPED;
    return true;
}

void shared_host_release(struct shared_host *host)
{
    if (host->port)
        port_free(host->port);
    free(host->address);
    *host = (struct shared_host){0};
}
