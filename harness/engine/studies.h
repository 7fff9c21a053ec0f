/*
 * Experiments that find out what scenarios need to know. Each adds to the rig's facts, and is
 * false if the subject would not let it finish. What goes wrong in one is never a finding.
 */
#ifndef IDEMRIG_ENGINE_STUDIES_H
#define IDEMRIG_ENGINE_STUDIES_H

#include "harness/engine/trial.h"

/* study_memory.c: whether a restart loses logins, or the data and the keys together. */
bool study_memory(struct rig *rig, struct remark *why);

/* study_mappings.c: whether some of a write's changes are not steps. */
bool study_mappings(struct rig *rig, struct remark *why);

/* study_replay.c: how a replay differs from the first answer, once `replay` has found that it does.
 */
void study_odd_replay(struct rig *rig);

/* study_phases.c: which steps lie between claim and write, and at which a rival has to wait. */
bool study_phases(struct rig *rig, struct remark *why);

/* study_spans.c: a retention or a lease that the target leaves unset. */
bool study_retention(struct rig *rig, struct remark *why);
bool study_lease(struct rig *rig, struct remark *why);

/* study_takeover.c: whether a lapsed claim is taken over, and where its successor can be held. */
bool study_takeover(struct rig *rig, struct remark *why);

/* study_phases.c: releases a trial. False, with its reason, if it was inconclusive. */
bool study_end_trial(struct trial *trial, struct remark *why);

#endif
