/* Finds what a write touches that no effect reads, so that a pass can say what it did not cover. */
#ifndef IDEMRIG_DISCOVERY_UNOBSERVED_H
#define IDEMRIG_DISCOVERY_UNOBSERVED_H

#include "harness/trial/trial.h"

/* `contacts` are those of the write that the trial has just made. A new array of phrases. */
json_t *unobserved_find(struct trial *trial, const struct path *contacts);

#endif
