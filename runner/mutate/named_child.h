/*
 * One copy of the subject, mutated or not: made, built and checked. Each is examined in a child
 * process of its own (child.h), which answers with one JSON object:
 *   "scenarios"         results by id
 *   "status", "reason"  only if the copy could not be built or started (docs/mutation.md)
 *   "many_worlds"       whether copies may run side by side
 *   "seconds"
 */
#ifndef IDEMRIG_RUNNER_MUTATE_NAMED_CHILD_H
#define IDEMRIG_RUNNER_MUTATE_NAMED_CHILD_H

#include "mutants/catalogue.h"
#include "runner/mutate/context.h"

struct named_child {
    const struct context *context;
    const struct mutant *mutant; /* NULL for the unmutated copy, which has to come first */
    const json_t *ids;           /* the scenarios to run */
};

/* The body of the child process. `argument` is a struct named_child. */
void named_child_run(int socket, const void *argument);

#endif
