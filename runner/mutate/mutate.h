/* idemrig mutate: puts deliberate faults into copies of a subject, which the tests must find. */
#ifndef IDEMRIG_RUNNER_MUTATE_MUTATE_H
#define IDEMRIG_RUNNER_MUTATE_MUTATE_H

#include "mutants/mutation.h"
#include "runner/cli/invocation.h"

enum exit_status command_mutate(const struct invocation *invocation);

/*
 * Tries the mutants, printing only progress. The caller frees the result. On NULL, `*status` and
 * `error` say why. With `plain`, each generated mutant is built alone and meets every test, which
 * is slow and gives the benchmark something to compare with.
 */
struct mutation *mutate_run(const struct invocation *invocation, bool plain,
                            enum exit_status *status, struct error *error);

/* Joins the JSON reports of all shards, and reports the whole as `mutate` would have. */
enum exit_status mutate_merge(const json_t *reports, const struct options *options,
                              struct screen *screen);

enum exit_status status_of_mutation(const struct mutation *mutation);

#endif
