/*
 * Shows that a scenario can go red on this very target, with no source at all: the harness spoils
 * its own traffic, so that a correct server behaves as one with a well-known fault would.
 */
#ifndef IDEMRIG_INTERPRETER_PROOF_H
#define IDEMRIG_INTERPRETER_PROOF_H

#include "harness/interpreter/script.h"

/* A result's "proof", as a new object: "by" and "rule", or "none" with the reason. */
json_t *proof_seek(struct executor *executor, const struct script *script);

/* The same for a search. `play` plays one schedule, and gives the first rule that it breaks. */
json_t *proof_seek_by(struct executor *executor, enum rule (*play)(struct executor *executor));

#endif
