/* The certificates that a world's programs have read, which expire on the world's clock too. */
#ifndef IDEMRIG_WORLD_CERTIFICATES_H
#define IDEMRIG_WORLD_CERTIFICATES_H

#include "harness/world/world.h"

struct expiry {
    const char *file;   /* NULL if there is no certificate. Borrowed from the guard */
    const char *reader; /* a program that has read it; likewise */
    int64_t at_ms;      /* Unix time */
};

/*
 * Of those that are valid in real time, the one that expires first. An HTTPS server's own is left
 * out unless another program reads it too, since idemrig does not verify it.
 */
struct expiry world_first_expiry(const struct world *world);

#endif
