/*
 * One copy of the subject, mutated or not: made, built and checked. Each is examined in a child
 * process of its own (child.h), which answers with one JSON object:
 *   "scenarios"         results by id
 *   "status", "reason"  only if the copy could not be built or started (docs/mutation.md)
 *   "many_worlds"       whether copies may run side by side
 *   "seconds"
 */
#ifndef IDEMRIG_RUNNER_MUTATE_SPECIMEN_H
#define IDEMRIG_RUNNER_MUTATE_SPECIMEN_H

#include "mutants/catalogue.h"
#include "runner/mutate/bench.h"

struct specimen {
    const struct bench *bench;
    const struct mutant *mutant; /* NULL for the unmutated copy, which has to come first */
    const json_t *ids;           /* the scenarios to run */
};

/* The body of the child process. `context` is a struct specimen. */
void specimen_examine(int socket, const void *context);

#endif
