/* `mutate` for the other commands. Results are as mutants/judge.h describes them. */
#ifndef IDEMRIG_RUNNER_MUTATE_MUTATE_H
#define IDEMRIG_RUNNER_MUTATE_MUTATE_H

#include "runner/cli/invocation.h"

enum exit_status command_mutate(const struct invocation *invocation);

/*
 * Tries the mutants, printing only progress. Returns a new result, or NULL with `*status` and
 * `error` saying why. For `plain`, see builds.h.
 */
json_t *mutate_run(const struct invocation *invocation, bool plain, enum exit_status *status,
                   struct error *error);

/* Prints the result, writes the reports that the options ask for, and gives the exit status. */
enum exit_status mutate_report(const json_t *result, const struct options *options,
                               struct screen *screen);

/* The same for an array of the JSON reports of all the shards of one run. */
enum exit_status mutate_merge(const json_t *reports, const struct options *options,
                              struct screen *screen);

enum exit_status status_of_mutation(const json_t *result);

#endif
