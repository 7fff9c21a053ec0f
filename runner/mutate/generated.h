/* The order of one `mutate --generated`: build, generate, dry_run, and try each mutant. */
#ifndef IDEMRIG_RUNNER_MUTATE_GENERATED_H
#define IDEMRIG_RUNNER_MUTATE_GENERATED_H

#include "runner/mutate/context.h"

/*
 * Fills in `result` (mutants/judge.h) and returns EXIT_CLEAN, whatever became of the mutants. Any
 * other status comes with an error and no result. For `plain`, see builds.h.
 */
enum exit_status generated_run(struct context *context, bool plain, json_t *result,
                               struct error *error);

#endif
