/*
 * Cuts the power of the machine that a world runs on. Every instance and worker dies, as does each
 * service that keeps its data in files, and their folder loses some of what was not synced. A
 * service that keeps no files promises nothing, and is left running as if it were elsewhere.
 */
#ifndef IDEMRIG_TRIAL_POWER_H
#define IDEMRIG_TRIAL_POWER_H

#include "harness/trial/trial.h"

/* From now on, changes are at risk until they are synced. `loss` is as disk_lose takes it. */
bool power_watch(struct trial *trial, size_t loss);

/*
 * Cuts it, starts everything again and counts. If a request is held and nothing is at risk, the cut
 * would be a mere kill, and the trial ends instead.
 */
bool power_cut(struct trial *trial);

void power_release(struct trial *trial);

#endif
