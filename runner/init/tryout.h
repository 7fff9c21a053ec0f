/* Runs scenarios on a target file that is not written yet. Each function takes its `text`. */
#ifndef IDEMRIG_RUNNER_INIT_TRYOUT_H
#define IDEMRIG_RUNNER_INIT_TRYOUT_H

#include "harness/trial/facts.h"
#include "runner/cli/invocation.h"
#include "runner/jobs/scratch.h"

struct tryout {
    const struct invocation *invocation;
    char *folder; /* of the file to be, where the server starts */
    struct scratch scratch;
    struct facts facts; /* of the last run's first write */
};

/* A signal to stop is held back from here until tryout_close, which then obeys it. */
bool tryout_open(struct tryout *tryout, const struct invocation *invocation, struct error *error);
void tryout_close(struct tryout *tryout);

struct target *tryout_load(const struct tryout *tryout, char *text, struct error *error);

/*
 * The result of `control` and of these scenarios, whose ids are stolen; or NULL. Each ends at its
 * first finding.
 */
json_t *tryout_run(struct tryout *tryout, char *text, json_t *ids, struct error *error);

/* The ids of the scenarios that tell the profiles apart, as a new array. */
json_t *tryout_telling_scenarios(void);

/* Why the result's first `control` did not pass, with any advice. */
void tryout_explain(const json_t *result, struct error *error);

#endif
