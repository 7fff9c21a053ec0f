/*
 * Starts and ends a user's command that idemrig does not supervise: a build, or their own tests.
 * The calling process must be a subreaper, so that a daemon whose parent has died becomes its
 * child.
 */
#ifndef IDEMRIG_MUTANTS_SHELL_H
#define IDEMRIG_MUTANTS_SHELL_H

#include <sys/types.h>

/*
 * Runs `sh -c` in a session of its own, with no input and both output streams going to `output`.
 * Returns 0 or an errno value.
 */
int shell_spawn(const char *command, const char *folder, int output, pid_t *shell);

/* Kills and reaps the shell, its group, and every other child of this process. */
void shell_end(pid_t shell);

/* Kills and reaps every child of this process but the shell. */
void shell_end_orphans(pid_t shell);

#endif
