/* The order of one `mutate --generated`: build, generate, survey, and try each mutant. */
#ifndef IDEMRIG_RUNNER_MUTATE_SCREENING_H
#define IDEMRIG_RUNNER_MUTATE_SCREENING_H

#include "runner/mutate/bench.h"

/*
 * Fills in `result` (mutants/judge.h) and returns EXIT_CLEAN, whatever became of the mutants. Any
 * other status comes with an error and no result. For `plain`, see workshop.h.
 */
enum exit_status screening_run(struct bench *bench, bool plain, json_t *result,
                               struct error *error);

#endif
