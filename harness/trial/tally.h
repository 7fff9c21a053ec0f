/* Counts the effects of a trial's operations, and adds the counts to its history. */
#ifndef IDEMRIG_TRIAL_TALLY_H
#define IDEMRIG_TRIAL_TALLY_H

#include "harness/trial/trial.h"

/* Notes that the operation is about to be attempted with this marker. */
bool tally_open(struct trial *trial, struct operation *operation, const json_t *marker);

/* Counts every operation's effects. Held locks and injected failures may leave them uncounted. */
bool tally_count(struct trial *trial);

/* Counts afresh from here, because the scenario itself removed effects. */
bool tally_rebase(struct trial *trial);

/* Whether each of the operation's effects showed as exactly one; else `effect` names one. */
bool tally_is_exactly_one(const struct trial *trial, const struct operation *operation,
                          const char **effect, double *seen);
void tally_release(struct trial *trial);

#endif
