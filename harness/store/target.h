/* A target with a `store` block, whose command is an adapter (adapter.h). */
#ifndef IDEMRIG_STORE_TARGET_H
#define IDEMRIG_STORE_TARGET_H

#include "harness/judge/journal.h"
#include "harness/subject/subject.h"

/* The `read_target` and the `play` of this kind (harness/input/kind.h). */
void store_target_read(struct node target, json_t *settings);
void store_target_play(struct subject *subject, const json_t *block, struct journal *journal);

#endif
