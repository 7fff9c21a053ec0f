/* Puts drafted writes through the scenarios of a check, which have the last word on each. */
#ifndef IDEMRIG_RUNNER_INIT_API_CONFIRM_H
#define IDEMRIG_RUNNER_INIT_API_CONFIRM_H

#include "runner/init/api_draft.h"
#include "runner/init/tryout.h"

/* Sets the state of each write by `control` and `replay`. False if they could not be run. */
bool api_confirm_writes(struct tryout *tryout, struct api_draft *draft, struct error *error);

/*
 * Sets the strictest profile that the most working writes fit, and under the default, its wording.
 */
void api_choose_profile(struct tryout *tryout, struct api_draft *draft);

#endif
