/*
 * Experiments that find out what scenarios need to know. Each adds to the executor's facts, and is
 * false if the subject would not let it finish. What goes wrong in one is never a finding.
 */
#ifndef IDEMRIG_DISCOVERY_DISCOVERY_H
#define IDEMRIG_DISCOVERY_DISCOVERY_H

#include "harness/trial/trial.h"

/* Those that are jobs of their own, in an order in which they can run. */
enum discovery {
    DISCOVER_RETENTION,
    DISCOVER_PHASES,
    DISCOVER_LEASE,
    DISCOVER_TAKEOVER,
    DISCOVERIES
};

/* discover_memory.c: whether a restart loses logins, or the data and the keys together. */
bool discover_memory(struct executor *executor, struct remark *why);

/* discover_census.c: which programs store, sync or pass on a write's data. */
bool discover_census(struct executor *executor, struct remark *why);

/* discover_doers.c: who does a write's jobs. */
bool discover_doers(struct executor *executor, struct remark *why);

/* discover_mappings.c: whether some of a write's changes are not steps. */
bool discover_mappings(struct executor *executor, struct remark *why);

/* discover_replay.c: how a replay differs from the first answer, once `replay` has found that it
 * does.
 */
void discover_odd_replay(struct executor *executor);

/* discover_phases.c: which steps lie between claim and write, and at which a rival has to wait. */
bool discover_phases(struct executor *executor, struct remark *why);

/* discover_spans.c: a retention or a lease that the target leaves unset. */
bool discover_retention(struct executor *executor, struct remark *why);
bool discover_lease(struct executor *executor, struct remark *why);

/*
 * discover_takeover.c: whether a lapsed claim is taken over, and where its successor can be held.
 */
bool discover_takeover(struct executor *executor, struct remark *why);

/* discover_phases.c: releases a trial. False, with its reason, if it was inconclusive. */
bool discovery_end_trial(struct trial *trial, struct remark *why);

#endif
