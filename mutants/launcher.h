/*
 * Runs the user's test command, once for each mutant. If the command only starts one program that
 * was built in the copy, that program stays loaded and each run is a fork of it
 * (instrument/fork_server.c). Any other command is started anew. Callers see no difference.
 *
 * Nothing that a run started outlives it, daemons included, so the calling process must have no
 * other children while it has a launcher.
 */
#ifndef IDEMRIG_MUTANTS_LAUNCHER_H
#define IDEMRIG_MUTANTS_LAUNCHER_H

#include "harness/base/error.h"

struct launcher;

/* `command` is for sh -c. Waiting ends once `stop_fd` can be read; it may be -1. */
struct launcher *launcher_new(const char *command, const char *folder, int stop_fd);
void launcher_free(struct launcher *launcher);

/* Starts a run with this mutant switched on, or with none for 0. */
bool launcher_start(struct launcher *launcher, int mutant, struct error *error);

/*
 * Waits for news of the run, and adds anything that it has printed, to either stream, to `output`.
 * False if the run has ended, if nothing happened for `patience_ms`, or if told to stop.
 */
bool launcher_read(struct launcher *launcher, int patience_ms, struct buffer *output);

enum { LAUNCHER_CUT_SHORT = -1 };

/*
 * Kills what is left of the run, and adds the last of its output. Returns its wait status, or
 * LAUNCHER_CUT_SHORT unless launcher_read had seen it end.
 */
int launcher_finish(struct launcher *launcher, struct buffer *output);

/* Between runs: has the next one load the program again, as it must if its files were replaced. */
void launcher_unload(struct launcher *launcher);

#endif
