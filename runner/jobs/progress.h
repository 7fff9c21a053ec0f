/* What is happening now. A terminal gets a live line; a pipe gets only lines that stay true. */
#ifndef IDEMRIG_RUNNER_JOBS_PROGRESS_H
#define IDEMRIG_RUNNER_JOBS_PROGRESS_H

#include "harness/base/list.h"
#include "harness/scheduling/scheduler.h"
#include "reports/screen.h"

struct progress {
    struct screen *screen;
    size_t total;
    size_t done;
    double started;
    double due; /* when the last estimate runs out */
    /* Optional. Marks a copy of a verdict as the report will, before it is shown. */
    void (*mark)(void *owner, json_t *scenario);
    void *owner;
    char search[160]; /* how far a search has come, while one runs */
    double told;      /* when a pipe was last told of that */
};

struct progress progress_start(struct screen *screen, size_t total);
double progress_seconds(const struct progress *progress);

/* Redraws the live line, with the label of each child (child.h). */
void progress_show(const struct progress *progress, const struct list *children);

/* Prints the scheduler's new verdicts and how long the rest will take on `worlds` worlds: at
 * first, and whenever that has proved too short. */
void progress_follow(struct progress *progress, const struct scheduler *scheduler, size_t worlds);

#endif
