/* A target file: checked, merged with its profile and put in one form. */
#ifndef IDEMRIG_INPUT_TARGET_H
#define IDEMRIG_INPUT_TARGET_H

#include "harness/base/error.h"

#include <jansson.h>

struct kind;
struct node;

struct target {
    char *path;       /* as the user gave it */
    char *folder;     /* absolute; commands run here */
    json_t *settings; /* in the form that docs/architecture.md describes */
    const struct kind *kind;
};

/* From a file that has passed its kind's schema. NULL, having rejected a node, on a mistake. */
struct target *target_read(struct node root, const struct kind *kind, const char *path);
void target_free(struct target *target);

/*
 * The settings under which each write is checked: those of the target, with that write's own. A
 * member of `writes` has its name there as "write_name". A target without `writes` has one, which
 * is its `settings`. The first gives NULL past the last, and the second takes NULL for `write`.
 */
json_t *target_write_at(const struct target *target, size_t index);
json_t *target_find_write(const struct target *target, const char *name);

/* The `read_target` of servers (harness/input/kind.h). */
void target_read_server(struct node target, json_t *settings);

#endif
