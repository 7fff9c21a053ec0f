/*
 * Which core the supervisor and its programs run on. At a stop a thread and the supervisor take
 * turns, and waking each other on another core costs several times what the switch does. So a world
 * that has no more than one core's share anyway keeps to that core.
 *
 * A program starts on all cores, so that it makes as many threads and workers as it would anywhere.
 */
#ifndef IDEMRIG_SUPERVISOR_PLACEMENT_H
#define IDEMRIG_SUPERVISOR_PLACEMENT_H

#include "harness/supervisor/supervisor.h"

/* `seat` counts from 1 among the cores that may be used. With 0 there is no such core. */
void supervisor_take_seat(struct supervisor *supervisor, size_t seat);

/* Brings every thread to that core, or lets all of them run in parallel again. */
void supervisor_gather(struct supervisor *supervisor);
void supervisor_scatter(struct supervisor *supervisor);

#endif
