/* Before a trial is believed: checks that the harness saw what it thinks it saw. */
#ifndef IDEMRIG_ENGINE_DOUBTS_H
#define IDEMRIG_ENGINE_DOUBTS_H

#include "harness/engine/trial.h"

/* A success with no effect may be a late job or a paged list. If so, stops as inconclusive. */
bool doubt_absent_effects(struct trial *trial);

/* Unless time is shown to have moved, drops the findings that rest on it and denies a pass. */
void doubt_the_clock(struct trial *trial);

/* Stops as inconclusive unless the attempt's write shows as exactly one of each effect. */
bool doubt_the_effects(struct trial *trial, const struct attempt *attempt);

#endif
