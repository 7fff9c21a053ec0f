/*
 * How far a scheduler has got with its discoveries (discovery.h). A set of discoveries has the bit
 * `1U << discovery` for each.
 */
#ifndef IDEMRIG_SCHEDULING_DISCOVERY_QUEUE_H
#define IDEMRIG_SCHEDULING_DISCOVERY_QUEUE_H

#include "harness/discovery/discovery.h"

struct discovery_queue {
    unsigned started;
    unsigned finished;
    struct remark failures[DISCOVERIES];
};

/* What the target's settings declare needs no discovery, and counts as finished. */
void discovery_queue_init(struct discovery_queue *queue, const json_t *settings);

/* `wanted`, and all that its unfinished discoveries rest on. */
unsigned discovery_queue_complete(const struct discovery_queue *queue, unsigned wanted);

/* Marks as started the first of `wanted` that can start now. STUDIES if there is none. */
enum discovery discovery_queue_start(struct discovery_queue *queue, unsigned wanted);

/* `failure` has no code if the discovery went well. */
void discovery_queue_finish(struct discovery_queue *queue, enum discovery discovery,
                            const struct remark *failure);

/* Why the first of `wanted` failed, or NULL. */
const struct remark *discovery_queue_failure(const struct discovery_queue *queue, unsigned wanted);

/* Such as "finding the lease". */
const char *discovery_name(enum discovery discovery);

#endif
