/*
 * A task builds or tests one copy of the subject. That changes the environment and reaps every
 * child process, so each task runs in a process of its own, which sends back one result.
 */
#ifndef IDEMRIG_RUNNER_MUTATE_TASKS_H
#define IDEMRIG_RUNNER_MUTATE_TASKS_H

#include "runner/jobs/progress.h"
#include "runner/mutate/context.h"

struct builds;

/* It owns all that it points to. Any member may be NULL. */
struct task_result {
    enum mutant_status failure; /* STATUS_NONE unless the task failed as a whole, as a build can */
    char *reason;               /* for that failure */
    json_t *tests;              /* their results by id, in running order */
    json_t *log;                /* a string with the end of their output */
    json_t *coverage;           /* the `tests` of a struct coverage, if that was measured */
    json_t *replies;            /* see UNTIL_LEARNED in test_run.h */
    json_t *unbuilt;            /* the compiler's errors, by the id of the mutant */
    bool many_worlds;           /* whether copies may run side by side */
    bool quiet;                 /* see scheduler_found_quiet */
    double seconds;

    /* These stay in the task's own process. */
    bool met_time_limit; /* something was waited for in vain */
    bool never_started;  /* the subject did not come up, which is then the failure */
};

struct task {
    /* Runs in the child process, and finds `result->tests` empty. NULL if no process is needed. */
    void (*run)(const struct task *task, struct task_result *result);
    const struct context *context; /* tasks_run sets it */
    size_t seat;                   /* likewise: see supervisor/placement.h */
    const struct builds *builds;   /* for generated mutants (builds.h) */
    struct mutant *mutant;         /* NULL for an unmutated copy */
    json_t *ids;                   /* owned: the scenarios to run */
    json_t *borrowed;              /* owned: see test_run.h */
    const void *argument;          /* anything else that `run` needs */
    size_t part; /* tells its folders from those of the same task with other ids */
    struct task_result result;

    /*
     * With `release_kept`, the process stays, and is given later tasks that have the same `run`.
     * Those must differ in nothing but `mutant`, `ids` and `borrowed`. `*kept` is NULL at first,
     * and carries whatever `run` puts there from one task to the next.
     */
    void (*release_kept)(void *kept);
    void **kept;
};

struct task_list {
    struct task *tasks;
    size_t count;
    size_t at_once;

    /* These are optional. The functions are called just before a task, and just after it. */
    void (*prepare)(void *owner, struct task *task);
    void (*finish)(void *owner, struct task *task);
    void *owner;
    const struct progress *progress;
};

/* Starts them in order. False if told to stop or a process could not start. */
bool tasks_run(const struct context *context, const struct task_list *list);
bool task_run(const struct context *context, struct task *task);

/* May be called more than once. */
void task_release(struct task *task);

/* Makes the result as `run` first finds it. */
void task_result_clear(struct task_result *result);

enum { LOG_KEPT = 8000 };

/* Gives the result the last LOG_KEPT bytes of `output` as its log. */
void task_keep_log(struct task_result *result, const struct buffer *output);

/* Replaces the result's failure. Returns false. */
bool task_fail(struct task_result *result, enum mutant_status failure, const char *reason);

/* False if the task has a failure, which then becomes the details of the run's `problem`. */
bool task_succeeded(struct context *context, const struct task *task, const char *problem);

#endif
