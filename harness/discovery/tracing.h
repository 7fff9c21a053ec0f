/* Learns the steps that a request takes. */
#ifndef IDEMRIG_DISCOVERY_TRACING_H
#define IDEMRIG_DISCOVERY_TRACING_H

#include "harness/trial/trial.h"

/* Begins a trial, and takes it as far as an attempt that is aimed at with FAULT_TRACE. */
typedef void traced_play(struct trial *trial, struct executor *executor, const void *context);

/*
 * Sets `path` to that attempt's, which the caller releases. On false, `failed` holds the state and
 * reason of the trial that went wrong, and needs no release.
 */
bool tracing_learn_path(struct executor *executor, traced_play *play, const void *context,
                        struct path *path, struct trial *failed);

/* Adds to the facts what plain writes and an idle spell show of the subject. */
bool tracing_calibrate(struct executor *executor, struct remark *why);

#endif
