/* Where a program listens, and how it is spoken to. */
#ifndef IDEMRIG_DRIVERS_ENDPOINT_H
#define IDEMRIG_DRIVERS_ENDPOINT_H

#include <stdbool.h>

enum scheme {
    SCHEME_HTTP,  /* HTTP/1.1 in the clear */
    SCHEME_HTTPS, /* TLS, with HTTP/2 if the server offers it, and otherwise HTTP/1.1 */
    SCHEME_H2C,   /* HTTP/2 in the clear, from the first byte */
    SCHEMES,
};

struct endpoint {
    enum scheme scheme;
    char *address;    /* such as "127.0.0.1:4100"; a running server's may go on with a path */
    bool is_verified; /* its certificate must be valid for that address */
    const char *ca;   /* borrowed: a file of certificates to trust, or NULL for the system's */
};

/* As a target spells it. */
const char *scheme_name(enum scheme scheme);

/* SCHEME_HTTP for any other text, and for NULL. */
enum scheme scheme_named(const char *name);

/* Such as "https://127.0.0.1:4100/notes". The caller frees. */
char *endpoint_url(const struct endpoint *endpoint, const char *path);

#endif
