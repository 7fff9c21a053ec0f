/*
 * A jump may take the world past the end of a store's certificate. The server then cannot connect,
 * which says nothing about its keys. Jumps are not refused for that, since many servers do not
 * verify, and a trial that goes well is as good as any. One that goes wrong is not held against it.
 */
#ifndef IDEMRIG_TRIAL_CERTIFICATES_H
#define IDEMRIG_TRIAL_CERTIFICATES_H

#include "harness/trial/trial.h"

/* If a certificate has expired and the trial went wrong, it is inconclusive and has no findings. */
void certificates_excuse_trial(struct trial *trial);

/* The same for a discovery, which is sound only if its last request still reached the keys. */
void certificates_excuse_discovery(struct trial *trial);

/* Jumps add up. True if the next trial should start today, to have all of a certificate's life. */
bool certificates_need_new_world(const struct world *world);

#endif
