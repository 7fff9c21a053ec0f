/* Learns the steps that a request takes. */
#ifndef IDEMRIG_ENGINE_TRACING_H
#define IDEMRIG_ENGINE_TRACING_H

#include "harness/engine/trial.h"

/* Begins a trial, and takes it as far as an attempt that is aimed at with FAULT_TRACE. */
typedef void traced_play(struct trial *trial, struct executor *executor, const void *context);

/*
 * That attempt's path, as a new array. On NULL, `failed` holds the state and reason of the trial
 * that went wrong, and needs no release.
 */
json_t *tracing_learn_path(struct executor *executor, traced_play *play, const void *context,
                           struct trial *failed);

/* Adds to the facts what plain writes and an idle spell show of the subject. */
bool tracing_calibrate(struct executor *executor, struct remark *why);

/* unobserved.c: what a write touched and no effect read, as a new array of phrases. */
json_t *unobserved_find(struct trial *trial, json_t *marked);

#endif
