/*
 * Being told to stop. SIGINT, SIGTERM and SIGHUP stay blocked and pending while a process winds
 * down, so there is no handler, and no moment at which one can be missed. Children inherit this.
 */
#ifndef IDEMRIG_RUNNER_JOBS_STOP_H
#define IDEMRIG_RUNNER_JOBS_STOP_H

#include <stdbool.h>

/* Starts holding the signals back. */
void stop_defer(void);

/*
 * A descriptor that becomes readable once the process that polls it has been told to stop. Poll it,
 * but never read it. It is -1 before stop_defer.
 */
int stop_fd(void);
bool stop_requested(void);

/* Stops holding them back. If one has come, the process ends by it. */
void stop_obey(void);

#endif
