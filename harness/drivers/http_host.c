/*
 * One Host for all the instances of a server. It is 127.0.0.1, which lists of allowed hosts
 * usually have, with a port that is reserved and that no instance listens on.
 *
 * Some servers accept only their own port, as a guard against DNS rebinding. So until a write has
 * been let in, a request that is turned away goes again under the instance's own Host. If that
 * helps, every later request uses its instance's own. Such a server cannot stand behind a load
 * balancer as it is configured, so nothing is lost.
 */
#include "harness/drivers/http_transfer.h"

#include "harness/base/memory.h"
#include "harness/process/port.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static int port_of(const char *origin)
{
    return (int)strtol(strrchr(origin, ':') + 1, NULL, 10);
}

/* The length of the "127.0.0.1:" or "localhost:" that `text` starts with, or 0. */
static size_t loopback_prefix(const char *text)
{
    static const char *const prefixes[] = {"127.0.0.1:", "localhost:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts(text, prefixes[i]))
            return strlen(prefixes[i]);
    return 0;
}

/* `text` with the port `from` of any loopback address changed to `to`. The caller frees. */
static char *change_port(const char *text, int from, int to)
{
    struct buffer changed = {0};
    while (*text) {
        size_t prefix = loopback_prefix(text);
        char *end = NULL;
        if (prefix && isdigit((unsigned char)text[prefix]) &&
            strtol(text + prefix, &end, 10) == from) {
            buffer_printf(&changed, "%.*s%d", (int)prefix, text, to);
            text = end;
        } else {
            buffer_add(&changed, text++, 1);
        }
    }
    return buffer_take(&changed);
}

char *http_point_links_at(const struct http *http, const char *origin, const char *text)
{
    return http->shared_port ? change_port(text, http->shared_port->number, port_of(origin))
                             : text_copy(text);
}

/* An Origin or a Referer that names the instance has to go on matching Host. A new object. */
static json_t *under_shared_host(json_t *headers, int own, int shared)
{
    json_t *changed = json_pack("{so}", "Host", json_sprintf("127.0.0.1:%d", shared));
    const char *name;
    json_t *value;
    json_object_foreach (headers, name, value) {
        if (strlen(json_string_value(value)) < json_string_length(value))
            continue; /* http_request.c sends one with a NUL in it by itself */
        char *text = change_port(json_string_value(value), own, shared);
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

static bool uses_shared_host(struct http *http, enum host_use use, json_t *headers)
{
    /* A target whose write names its Host has taken the matter over. */
    if (use == HOST_SHARED_FOR_WRITE && names_host(headers))
        http->shared_host = SHARED_HOST_DROPPED;
    if (use == HOST_OWN || http->shared_host == SHARED_HOST_DROPPED || names_host(headers))
        return false;
    if (!http->shared_port)
        http->shared_port = port_reserve();
    return http->shared_port;
}

void transfer_set_headers(struct transfer *transfer, const char *origin, json_t *headers)
{
    struct http *http = transfer->http;
    if (uses_shared_host(http, transfer->host_use, headers)) {
        json_t *shared = under_shared_host(headers, port_of(origin), http->shared_port->number);
        transfer->headers = header_lines(shared);
        json_decref(shared);
        if (http->shared_host == SHARED_HOST_UNTRIED)
            transfer->own_host_headers = header_lines(headers);
    } else {
        transfer->headers = header_lines(headers);
    }
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->headers);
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

static void swap_answers(struct transfer *transfer)
{
    struct answer latest = transfer->exchange.answer;
    transfer->exchange.answer = transfer->refusal;
    transfer->refusal = latest;
}

static void conclude_second_try(struct transfer *transfer)
{
    int status = transfer->exchange.answer.status;
    if (may_refuse_host(status))
        return;
    if (status && status < 400) {
        transfer->http->shared_host = SHARED_HOST_DROPPED;
        return;
    }
    /* This one may be an answer to the repeat, as from a server whose refusal left the key taken.
     */
    swap_answers(transfer);
}

bool transfer_falls_back(struct transfer *transfer)
{
    struct http *http = transfer->http;
    const struct answer *answer = &transfer->exchange.answer;
    if (transfer->refusal.status) {
        conclude_second_try(transfer);
        return false;
    }
    if (!transfer->own_host_headers || !answer->status || answer->breaks_protocol ||
        http->shared_host == SHARED_HOST_ACCEPTED)
        return false;
    if (!may_refuse_host(answer->status)) {
        if (transfer->host_use == HOST_SHARED_FOR_WRITE && http->shared_host == SHARED_HOST_UNTRIED)
            http->shared_host = SHARED_HOST_ACCEPTED;
        return false;
    }
    swap_answers(transfer);
    curl_easy_setopt(transfer->easy, CURLOPT_HTTPHEADER, transfer->own_host_headers);
    return true;
}
