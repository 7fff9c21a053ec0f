/* idemrig check: runs the scenarios against a subject. */
#ifndef IDEMRIG_RUNNER_CHECK_CHECK_H
#define IDEMRIG_RUNNER_CHECK_CHECK_H

#include "runner/cli/invocation.h"
#include "runner/jobs/early_findings.h"

enum exit_status command_check(const struct invocation *invocation);

/* What a caller may add to a check. Zeroed, it adds nothing. */
struct check_terms {
    const char *scratch;      /* an open one (scratch.h), in place of the check's own */
    const json_t *first;      /* as in struct scheduler_options */
    struct onlooker onlooker; /* sees the scenarios that will fail the run */

    /* Given the onlooker's owner once all has run. If false, the result is dropped unreported. */
    bool (*may_report)(void *owner);
};

/* As command_check. `*result` gets a new reference to the result, if one was reported. */
enum exit_status check_on_terms(const struct invocation *invocation,
                                const struct check_terms *terms, json_t **result);

/* A check of the scenario `explore` alone, with no bound but what the options set. */
enum exit_status command_explore(const struct invocation *invocation);

#endif
