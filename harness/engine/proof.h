/*
 * Shows that a scenario can go red on this very target, with no source at all: the harness spoils
 * its own traffic, so that a correct server behaves as one with a well-known fault would.
 */
#ifndef IDEMRIG_ENGINE_PROOF_H
#define IDEMRIG_ENGINE_PROOF_H

#include "harness/engine/trial.h"

/* A result's "proof", as a new object: "by" and "rule", or "none" with the reason. */
json_t *proof_seek(struct executor *executor, const json_t *scenario);

/* Changes what is about to go on the wire as the executor's tampering asks. The history is not
 * told. */
void proof_spoil(struct trial *trial, struct wire *wire);

#endif
