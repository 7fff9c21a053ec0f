/* The folder in which one process tries mutant after mutant, on one copy of the switched copy. */
#ifndef IDEMRIG_RUNNER_MUTATE_JOB_HOME_H
#define IDEMRIG_RUNNER_MUTATE_JOB_HOME_H

#include "mutants/reused_copy.h"
#include "runner/mutate/tasks.h"

struct job_home {
    char *folder;
    struct tree_copy tree;    /* whose `to` is in that folder */
    struct reused_copy *copy; /* NULL until it has been made */
};

/* Takes `folder`, which exists, and may get other folders before the first restore but no files. */
void job_home_init(struct job_home *home, const struct task *task, char *folder);

/* Makes the copy the first time. After that, it is as reused_copy_restore. */
bool job_home_restore(struct job_home *home, bool *replaced, struct error *error);

/* Removes the folder too. */
void job_home_release(struct job_home *home);

#endif
