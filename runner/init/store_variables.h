/* Turns an app's variables from the stores of a Compose file to the presets that play them. */
#ifndef IDEMRIG_RUNNER_INIT_STORE_VARIABLES_H
#define IDEMRIG_RUNNER_INIT_STORE_VARIABLES_H

#include "harness/input/presets.h"

struct compose_store {
    char *name; /* in the target */
    const struct preset *preset;
    json_t *hosts;       /* an array: the names by which other containers reach it */
    long published_port; /* at which it is reached as localhost; or 0 */
};

/*
 * Adds to `proposed` a template for each variable in `env` that points at one of `stores`, unless
 * it has that variable already. That is a URL, a connection string or a host, and beside those the
 * port, user, password and database whose names start alike, as DB_USER does beside DB_HOST.
 */
void store_variables_propose(const struct list *stores, const json_t *env, json_t *proposed);

#endif
