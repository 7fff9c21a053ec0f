/* Plays a scenario's steps as one trial. docs/scenario-language.md describes them. */
#ifndef IDEMRIG_ENGINE_SCRIPT_H
#define IDEMRIG_ENGINE_SCRIPT_H

#include "harness/engine/trial.h"

struct script {
    const json_t *steps;
    const json_t *each; /* the present tenant's number, shape's route or destination; or NULL */
    struct fault_point sweep; /* for the step that sweeps. One that traces ends the trial there */
    bool any_counts;
};

/* Begins the trial and plays the steps. The caller finishes and releases it. */
void script_play(struct trial *trial, struct executor *executor, const struct script *script);

/* For a trial that has finished: checks what its steps expect of answers that came only at its end.
 */
void script_check_the_rest(struct trial *trial, const struct script *script);

/* Whether a case's or a step's `when` and `unless` let it run. */
bool conditions_hold(const json_t *settings, const json_t *block);

/* The fault that a step asks for, and through `where` the words that say at which steps. */
enum fault step_fault(const json_t *step, const json_t **where);

/* Whether those words stand for many steps, each to be tried in a trial of its own. */
bool is_sweep(const json_t *where);

/* script_calls.c: the verbs `call`, `restart`, `outage` and `provider`. */
bool script_provider(struct trial *trial, const struct script *script, const json_t *step);
bool script_call(struct trial *trial, const struct script *script, const json_t *step);
bool script_restart(struct trial *trial, const struct script *script, const json_t *step);
bool script_short_writes(struct trial *trial, const struct script *script, const json_t *step);
bool script_outage(struct trial *trial, const struct script *script, const json_t *step);

#endif
