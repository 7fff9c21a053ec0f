/*
 * Files that change during a run, by a writer that cannot be told: the user, or else the build or a
 * server that idemrig did not start. One that changes in run after run is taken for the run's own,
 * or each run would set off the next for ever.
 */
#ifndef IDEMRIG_RUNNER_WATCH_SUSPECTS_H
#define IDEMRIG_RUNNER_WATCH_SUSPECTS_H

#include <jansson.h>
#include <stdbool.h>

struct suspects;

struct suspects *suspects_new(void);
void suspects_free(struct suspects *suspects);

void suspects_begin_run(struct suspects *suspects);

/* Notes such a change. False if the file is now taken for the run's own. */
bool suspects_note(struct suspects *suspects, const char *path);

/* Notes a change that was surely not the run's. */
void suspects_clear(struct suspects *suspects, const char *path);

/* The files whose changes this run has disregarded, as the keys of a new object. */
json_t *suspects_list_disregarded(const struct suspects *suspects);

#endif
