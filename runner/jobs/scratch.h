/*
 * The one scratch folder of a run. It is removed even if this process is killed: a janitor process
 * waits until this one and all its job runners have ended, and then removes it.
 */
#ifndef IDEMRIG_RUNNER_JOBS_SCRATCH_H
#define IDEMRIG_RUNNER_JOBS_SCRATCH_H

#include "harness/base/error.h"

#include <sys/types.h>

/* Other users may enter the folder but not list it, since a service may run as nobody. */
enum { SCRATCH_MODE = 0711 };

struct scratch {
    char *path;
    pid_t janitor;
    int lifeline; /* the janitor waits for every copy of this to close */
};

/* Call stop_defer first, so that no signal meant for the run ends the janitor. */
bool scratch_open(struct scratch *scratch, struct error *error);
void scratch_close(struct scratch *scratch);

/* Makes `parent`/`name` with exactly this mode, unless it is there. The caller frees the path. */
char *subfolder_make(const char *parent, const char *name, mode_t mode, struct error *error);

#endif
