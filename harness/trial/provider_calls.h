/* Judges what the provider has been sent in a trial. */
#ifndef IDEMRIG_TRIAL_PROVIDER_CALLS_H
#define IDEMRIG_TRIAL_PROVIDER_CALLS_H

#include "harness/trial/trial.h"

/*
 * Whether it has refused one key with two requests, through a fault of the server's. It is none if
 * we sent two requests under one key ourselves.
 */
bool provider_calls_conflict(const struct trial *trial);

/* Adds a finding if so. */
void provider_calls_judge(struct trial *trial);

#endif
