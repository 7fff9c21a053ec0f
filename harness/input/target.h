/* A target file: checked, merged with its profile and put in one form. */
#ifndef IDEMRIG_INPUT_TARGET_H
#define IDEMRIG_INPUT_TARGET_H

#include "harness/base/error.h"

#include <jansson.h>

struct node;

struct target {
    char *path;       /* as the user gave it */
    char *folder;     /* absolute; commands run here */
    json_t *settings; /* in the form that docs/architecture.md describes */
    const struct kind *kind;
};

/* NULL, with file, line and column in `error`, on any mistake that can be seen before a run. */
struct target *target_load(const char *path, struct error *error);
void target_free(struct target *target);

/* The `read_target` of servers (harness/kinds/kind.h). */
void target_read_server(struct node target, json_t *settings);

#endif
