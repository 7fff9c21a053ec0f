/* Keeps a trial's instances up and shown to work, and picks the one to serve. */
#ifndef IDEMRIG_TRIAL_INSTANCES_H
#define IDEMRIG_TRIAL_INSTANCES_H

#include "harness/trial/trial.h"

/* Replaces the dead until `instances` are up. */
bool trial_fill(struct trial *trial, size_t instances);

/*
 * The same, with logins and `before_each` done. With `warm`, and after any trial that may have
 * done harm, the instances must show that they work. What does not is replaced: first the
 * instance, then the whole world.
 */
bool trial_prepare_instances(struct trial *trial, size_t instances, bool warm);

/* Makes the instances that this trial may have harmed show, before the next, that they work. */
void trial_suspect_instances(const struct trial *trial);

/* The same for the executor's `suspect`, which a trial that ended well has left unchecked. */
void executor_doubt_health(struct executor *executor);

/* What it does with a write under a fresh key: the last of a few tries, or MEANS_PENDING if it
 * waits. */
enum meaning trial_try_instance(const struct trial *trial, struct program *instance);

/* Starts one more instance, beside whatever is held. */
bool trial_start_instance(struct trial *trial);

/* Kills those that have had SIGTERM, as happens when their time is up. */
void trial_end_leavers(const struct trial *trial);

/* Whether an instance may be asked for something. */
bool trial_has_free_instance(const struct trial *trial);

/* An instance that is free to serve; `fresh` prefers one other than the last attempt's. */
struct program *trial_choose_instance(struct trial *trial, bool fresh);

#endif
