/*
 * A subject is the program under test. This is what stores, clients and editors have in common:
 * reading the target's block, starting its command, and playing a scenario's cases.
 */
#ifndef IDEMRIG_SUBJECT_SUBJECT_H
#define IDEMRIG_SUBJECT_SUBJECT_H

#include "harness/base/rng.h"
#include "harness/input/node.h"
#include "harness/world/world.h"

struct subject {
    struct world *world; /* the target, the loop, {{dir}} and the services; it outlives a case */
    struct rng *rng;
};

/* Rejects a placeholder in `node` unless it is in `names` (ended by NULL) or names a service. */
void subject_check_placeholders(struct node node, const json_t *services,
                                const char *const names[]);

/*
 * The shared part of a kind's `read_target`. Reads `services` and `start_timeout`. Reads `run` and
 * `env` of the block named `block` into the setting of the same name, and returns that, borrowed.
 * Those two may use the services' placeholders and `names` (ended by NULL). The setting "profile"
 * becomes the block's name if it is unset.
 */
json_t *subject_read(struct node target, const char *block, const char *const names[],
                     json_t *settings);

/* The settings under the name of the target's kind, such as its `store` block. Borrowed. */
const json_t *subject_block(const struct world *world);

/*
 * Starts the command that the target's block has under the name `command`. `values` (or NULL) fills
 * the kind's placeholders. `launch` gives standard input, output and error, and may give variables,
 * which the block's `env` overrides. The caller frees the process tree. NULL on failure.
 */
struct process_tree *subject_start(const struct world *world, const char *command,
                                   const json_t *values, struct launch launch, struct error *error);

/* Plays each case, and adds them up to the scenario's result. A new object. */
json_t *subject_play(struct subject *subject, const json_t *scenario);

#endif
