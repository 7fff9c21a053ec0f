/* Where a subject that is not a server is played: what all such kinds (kind.h) have in common. */
#ifndef IDEMRIG_SUBJECT_SUBJECT_H
#define IDEMRIG_SUBJECT_SUBJECT_H

#include "harness/base/rng.h"
#include "harness/input/node.h"
#include "harness/world/world.h"

struct subject {
    struct world *world; /* the target, the loop, {{dir}} and the services; it outlives a case */
    struct rng *rng;
};

/* Rejects any placeholder in `node` but `names`, which NULL ends, and those of `services`. */
void subject_check_placeholders(struct node node, const json_t *services,
                                const char *const names[]);

/*
 * For a kind's `read_target`. Reads "services" and `start_timeout`, and the "run" and "env" of the
 * kind's own block into the setting of that name, which it returns, borrowed. They may use the
 * services' placeholders and `names`, which NULL ends. "profile" becomes the kind's name if unset.
 */
json_t *subject_read(struct node target, const char *block, const char *const names[],
                     json_t *settings);

/* The settings under the name of the target's kind, such as its `store` block. Borrowed. */
const json_t *subject_block(const struct world *world);

/*
 * Starts the member `command` of the target's own block. `values` (or NULL) gives the kind's
 * placeholders. `launch` gives the three descriptors, and perhaps an environment for the block's to
 * add to. The caller frees the process tree; NULL on failure.
 */
struct process_tree *subject_start(const struct world *world, const char *command,
                                   const json_t *values, struct launch launch, struct error *error);

/* Plays each case, and adds them up to the scenario's result. A new object. */
json_t *subject_play(struct subject *subject, const json_t *scenario);

#endif
