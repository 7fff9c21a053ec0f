#include "harness/world/scheme_probe.h"

#include "harness/drivers/http.h"
#include "harness/world/world.h"

enum { BAD_REQUEST = 400, LIMIT_MS = 3000, PATIENCE_MS = 200 };

/* The status of the answer, or 0. A certificate is beside the point, so none is verified. */
static int ask_in(const struct program *instance, enum scheme scheme)
{
    struct world *world = instance->world;
    struct endpoint endpoint = {.scheme = scheme, .address = instance->endpoint.address};
    struct message message = {.method = "OPTIONS", .path = "/"};
    struct exchange *exchange =
        http_send(world->http, &endpoint, &message, (struct http_options){.is_aside = true});
    loop_wait(world->loop, &(struct wait){exchange_is_done, exchange, LIMIT_MS,
                                          instance->tree ? PATIENCE_MS : 0, 0});
    int status = exchange->answer.status;
    exchange_free(exchange);
    return status;
}

static enum scheme find_scheme(const struct program *instance)
{
    enum scheme stated = instance->endpoint.scheme;
    int status = ask_in(instance, stated);
    /* Many a TLS server answers plain HTTP with a 400 in the clear. So https is tried first. */
    if (status && (status != BAD_REQUEST || stated != SCHEME_HTTP))
        return stated;
    if (stated != SCHEME_HTTPS && ask_in(instance, SCHEME_HTTPS))
        return SCHEME_HTTPS;
    if (stated != SCHEME_HTTP && ask_in(instance, SCHEME_HTTP))
        return SCHEME_HTTP;
    return !status && stated != SCHEME_H2C && ask_in(instance, SCHEME_H2C) ? SCHEME_H2C : stated;
}

static const char *remedy_for(const struct program *instance, enum scheme spoken)
{
    static const char *const remedies[SCHEMES][2] = {
        [SCHEME_HTTP] = {"remove `scheme`", "give a `url` with http://, and no `scheme`"},
        [SCHEME_HTTPS] = {"set `scheme: https`", "give a `url` with https://"},
        [SCHEME_H2C] = {"set `scheme: h2c`", "give a `url` with http://, and `scheme: h2c`"},
    };
    return remedies[spoken][!instance->tree];
}

const char *scheme_probe(struct program *instance)
{
    if (instance->wrong_scheme || instance->stdio || !program_is_alive(instance))
        return instance->wrong_scheme;
    enum scheme stated = instance->endpoint.scheme;
    enum scheme spoken = find_scheme(instance);
    if (spoken != stated)
        instance->wrong_scheme =
            text_format("the server speaks %s, and was spoken to in %s: under `server`, %s",
                        scheme_name(spoken), scheme_name(stated), remedy_for(instance, spoken));
    return instance->wrong_scheme;
}

const char *scheme_probe_any(const struct world *world)
{
    list_foreach (struct program, instance, &world->instances)
        if (instance->was_sent_to)
            return scheme_probe(instance);
    return NULL;
}
