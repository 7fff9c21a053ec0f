/*
 * The files that a subject is built from, and copies of them. A copy mirrors absolute paths:
 * /home/app/server.c becomes COPY/home/app/server.c, so paths between its parts keep working.
 */
#ifndef IDEMRIG_MUTANTS_TREE_H
#define IDEMRIG_MUTANTS_TREE_H

#include "harness/base/list.h"
#include "harness/input/target.h"

#include <stdint.h>

/* Adds the target's folder, then each `mutate.also` path, without links. The caller frees them. */
bool tree_find_roots(const struct target *target, struct list *roots, struct error *error);

/* Whether `path` is one of `roots` or lies below one. */
bool tree_holds(const struct list *roots, const char *path);

struct tree_copy {
    const struct list *roots;  /* what to copy, as paths of the user's */
    const struct list *edited; /* paths of the user's that tree_edit may be given */
    const char *from;          /* an earlier copy, or "" for the user's own files */
    const char *to;            /* made if it is not there */
    const char *scratch;       /* left out, should it lie among the user's files */
    int64_t newest_ns;         /* set by tree_copy: the latest time at which a file changed */
};

/*
 * Keeps modes and times. Leaves out .git, and links to a node_modules that holds nothing edited.
 * A link to something copied leads to its copy.
 */
bool tree_copy(struct tree_copy *copy, struct error *error);

/* Replaces the copy of the user's file `path`, making it the newest. Never follows a link. */
bool tree_edit(const struct tree_copy *copy, const char *path, const struct buffer *contents,
               struct error *error);

#endif
