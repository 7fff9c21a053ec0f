/* A target with a `store` block, whose command is an adapter. These fill its row in kinds.c. */
#ifndef IDEMRIG_STORE_TARGET_H
#define IDEMRIG_STORE_TARGET_H

#include "harness/judge/journal.h"
#include "harness/subject/subject.h"

void store_target_read(struct node target, json_t *settings);
void store_target_play(struct subject *subject, const json_t *block, struct journal *journal);

#endif
