/*
 * Reads a Compose file for the stores that a preset can play, and for the variables with which the
 * app finds them. Nothing in it is run, and no credential is taken from it.
 */
#ifndef IDEMRIG_RUNNER_INIT_COMPOSE_H
#define IDEMRIG_RUNNER_INIT_COMPOSE_H

#include "harness/base/error.h"

#include <jansson.h>

struct compose {
    json_t *services; /* as in a target */
    json_t *env;      /* for the server */
    json_t *notes;    /* an array of sentences on what was left out */
};

/* The file that Compose would take from the folder of `target`, or NULL. The caller frees. */
char *compose_find(const char *target);

/* False, with the place of the mistake, on a bad file. Release it either way. */
bool compose_read(const char *path, struct compose *compose, struct error *error);
void compose_release(struct compose *compose);

#endif
