/* What one run of the user's own tests says about a mutant. */
#ifndef IDEMRIG_RUNNER_MUTATE_OWN_JUDGE_H
#define IDEMRIG_RUNNER_MUTATE_OWN_JUDGE_H

#include "mutants/tap.h"
#include "runner/mutate/tasks.h"

/* How the command ended, apart from what it printed. */
struct own_ending {
    enum mutant_status status; /* STATUS_NONE if it exited with 0 */
    struct error why;
};

/*
 * Fills in the result's tests, and its failure if the run went wrong though no test failed.
 * `unmutated` has the results of the first run, and is empty while that run is judged.
 */
void own_judge(const struct tap *tap, const struct own_ending *ending, const json_t *unmutated,
               struct task_result *result);

#endif
