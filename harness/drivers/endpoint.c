#include "harness/drivers/endpoint.h"

#include "harness/base/text.h"

static const char *const names[SCHEMES] = {
    [SCHEME_HTTP] = "http", [SCHEME_HTTPS] = "https", [SCHEME_H2C] = "h2c"};

const char *scheme_name(enum scheme scheme)
{
    return names[scheme];
}

enum scheme scheme_named(const char *name)
{
    for (enum scheme scheme = SCHEME_HTTP; scheme < SCHEMES; scheme++)
        if (text_is(names[scheme], name))
            return scheme;
    return SCHEME_HTTP;
}

char *endpoint_url(const struct endpoint *endpoint, const char *path)
{
    return text_format("%s://%s%s", endpoint->scheme == SCHEME_HTTPS ? "https" : "http",
                       endpoint->address, path);
}
