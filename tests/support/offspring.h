/* The processes that a test starts, and any that those leave behind. */
#ifndef IDEMRIG_TESTS_OFFSPRING_H
#define IDEMRIG_TESTS_OFFSPRING_H

#include <stdbool.h>
#include <sys/types.h>

/* From now on, an orphan among our descendants becomes our child, so that none can hide. */
void offspring_adopt(void);

/* As fork. The child does not outlive the test program. */
pid_t offspring_fork(void);

/* The exit status, or minus the signal. A child that hangs is killed, and fails the test. */
int offspring_wait(pid_t child);

/* The most memory that the child last waited for, or any one of its descendants, ever held. */
long offspring_peak_mb(void);

/* Runs a shell command, which must succeed. */
void offspring_run(const char *command);

/* Starts the one command that runs beside idemrig, in place of any earlier one. */
void companion_start(const char *command);
void companion_stop(void);

/* Kills every child but the companion, and counts those that were running. `patiently` first gives
 * each a minute to end by itself. */
size_t offspring_end_strays(bool patiently);

#endif
