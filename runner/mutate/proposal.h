/* Chooses what to mutate, for a target that has no `mutate.sources`. */
#ifndef IDEMRIG_RUNNER_MUTATE_PROPOSAL_H
#define IDEMRIG_RUNNER_MUTATE_PROPOSAL_H

#include "mutants/generate.h"
#include "runner/mutate/context.h"

/*
 * Traces a write and its retry, adds the files that hold its statements and its key handling to
 * `generation`, and prints them. For what false means, see context.h.
 */
bool proposal_make(struct context *context, struct generation *generation);

#endif
