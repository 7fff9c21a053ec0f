/* Before a trial is believed: checks that the harness saw what it thinks it saw. */
#ifndef IDEMRIG_TRIAL_SANITY_CHECKS_H
#define IDEMRIG_TRIAL_SANITY_CHECKS_H

#include "harness/trial/trial.h"

/* A success with no effect may be a late job or a paged list. If so, stops as inconclusive. */
bool sanity_check_absent_effects(struct trial *trial);

/* Unless time is shown to have moved, drops the findings that rest on it and denies a pass. */
void sanity_check_clock(struct trial *trial);

/* Stops as inconclusive unless the attempt's write shows as exactly one of each effect. */
bool sanity_check_effects(struct trial *trial, const struct attempt *attempt);

#endif
