/* What all the copies in one mutation run share. */
#ifndef IDEMRIG_RUNNER_MUTATE_CONTEXT_H
#define IDEMRIG_RUNNER_MUTATE_CONTEXT_H

#include "harness/base/list.h"
#include "runner/cli/invocation.h"

struct context {
    const struct invocation *invocation;
    struct list roots;  /* see tree.h */
    struct list edited; /* the paths that any chosen mutant edits */
    const char *scratch;
    char *logs;        /* or NULL */
    json_t *unmutated; /* the unmutated copy's results so far, by id */
};

/* A test's first result stands. Scenarios are kept in running order, whenever they were run. */
void context_extend_unmutated(struct context *context, json_t *results);

/* The target as it is in `folder`, a copy of its own. The caller frees. */
struct target *context_load_target(const struct context *context, const char *folder,
                                   struct error *error);

#endif
