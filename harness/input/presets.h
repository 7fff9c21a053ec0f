/* The stores that a service can name with `use`. Each is a file in fixtures/presets. */
#ifndef IDEMRIG_INPUT_PRESETS_H
#define IDEMRIG_INPUT_PRESETS_H

#include "harness/base/list.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * One program that can play a preset, as MariaDB and MySQL both play `mysql`. Its commands find
 * `programs` on their PATH, and get the store's own folder as {{data}}.
 */
struct preset_build {
    const json_t *programs; /* an array of names, the server's first; all must be installed */
    const char *seed;       /* fills an empty {{data}}, once in a run; or NULL */
    const char *run;        /* gets {{port}}, and the service's `args` as "$@"; ends in `exec` */
    /*
     * Makes the running store on {{port}} as it was when it started, or fails if it cannot be sure
     * to. NULL if there is no such command.
     */
    const char *empty;
};

struct preset {
    const char *name;      /* as in `use` */
    const char *title;     /* the store's name, for messages */
    const json_t *images;  /* an array: the last part of each container image that holds it */
    int64_t port;          /* where such a container listens */
    const char *url;       /* {{NAME.url}}, with {{port}} in it */
    const json_t *install; /* an array of commands, any of which installs it */
    const json_t *folders; /* an array of globs: where its programs may be, if not on PATH */
    bool owns_folders;     /* those hold nothing but its own programs, clients among them */
    bool unprivileged;     /* it refuses to run as root */
    struct list builds;    /* of struct preset_build */
    /*
     * An array of {send, expect}, asked in order on its port. It is ready when each `send` has
     * been answered with one of the texts in `expect`. Both are percent-encoded bytes.
     */
    const json_t *ready;
};

/* Every struct preset, in the order of their names. They last as long as the process. */
const struct list *presets_list(void);

/* NULL if there is none of that name. */
const struct preset *preset_find(const char *name);

/*
 * The preset that a container image stands for, whatever its registry, owner, tag or digest:
 * "postgres:16" and "docker.io/bitnami/postgresql" both give `postgres`. NULL if there is none.
 */
const struct preset *preset_for_image(const char *image);

#endif
