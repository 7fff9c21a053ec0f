#include "runner/mutate/own_tests.h"

#include "harness/base/duration.h"
#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/judge/verdict.h"
#include "mutants/launcher.h"
#include "mutants/toolchain.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"
#include "runner/mutate/builds.h"
#include "runner/mutate/job_home.h"
#include "runner/mutate/own_judge.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    USUAL_LIMIT_MS = 10 * 60 * 1000,
    REASON_PATIENCE_MS = 500, /* for the line that says why a test failed, which may never come */
    OUTPUT_SHOWN = 2500,
};

/* One run of the command. */
struct watch {
    const struct test_run *run;
    struct tap tap;
    struct buffer *tail; /* of the output */
    size_t printed;      /* in bytes */
    FILE *log;           /* for all of the output, or NULL */
};

const char *own_tests_command(const struct target *target)
{
    return json_string_value(json_at(target->settings, "/mutate/tests"));
}

/* Empties `output`. */
static void take_output(struct watch *watch, struct buffer *output)
{
    struct buffer *tail = watch->tail;
    if (!watch->tap.is_over)
        buffer_add(tail, output->data, output->size);
    if (tail->size > 2 * LOG_KEPT) {
        memmove(tail->data, tail->data + tail->size - LOG_KEPT, LOG_KEPT + 1);
        tail->size = LOG_KEPT;
    }
    if (watch->log)
        fwrite(buffer_text(output), 1, output->size, watch->log);
    tap_add(&watch->tap, output->data, output->size);
    watch->printed += output->size;
    output->size = 0;
}

static int64_t limit_ms_of(const struct test_run *run)
{
    return run->limit_ms ? run->limit_ms : USUAL_LIMIT_MS;
}

/* The output may be as large as a file may. */
static bool has_flooded(const struct watch *watch)
{
    return watch->printed >> 20 >=
           (size_t)toolchain_memory_mb(watch->run->context->invocation->target, USUAL_MEMORY_MB);
}

/* Returns as launcher_finish. */
static int follow(struct watch *watch, struct launcher *launcher)
{
    struct progress clock = progress_start(NULL, 0);
    struct buffer output = {0};
    while (!watch->tap.is_over && !has_flooded(watch)) {
        int64_t left_ms = limit_ms_of(watch->run) - (int64_t)(progress_seconds(&clock) * 1000);
        bool is_decided = watch->tap.stops_at_failure && watch->tap.has_failure;
        int64_t most_ms = is_decided ? REASON_PATIENCE_MS : INT_MAX;
        if (left_ms <= 0 ||
            !launcher_read(launcher, (int)(left_ms < most_ms ? left_ms : most_ms), &output))
            break;
        take_output(watch, &output);
    }
    int status = launcher_finish(launcher, &output);
    take_output(watch, &output);
    tap_end(&watch->tap);
    buffer_release(&output);
    return status;
}

static void add_end_of_output(struct error *why, const struct buffer *tail)
{
    const char *shown = buffer_text(tail);
    if (tail->size > OUTPUT_SHOWN) {
        shown += tail->size - OUTPUT_SHOWN;
        const char *line_end = strchr(shown, '\n');
        shown = line_end && line_end[1] ? line_end + 1 : shown;
    }
    if (*shown)
        error_set(why, "%s; its output ends:\n%s", why->text, shown);
}

static void describe_ending(const struct watch *watch, int status, struct own_ending *ending)
{
    const char *command = own_tests_command(watch->run->context->invocation->target);
    ending->status = status ? STATUS_CRASHED : STATUS_NONE;
    if (status != LAUNCHER_CUT_SHORT) {
        error_set(&ending->why, "`%s` ended with %s %d", command,
                  WIFEXITED(status) ? "status" : "signal",
                  WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    } else if (has_flooded(watch)) {
        error_set(&ending->why, "`%s` printed more than `mutate.memory_mb` allows", command);
    } else {
        ending->status = STATUS_TIMED_OUT;
        error_set(&ending->why, "`%s` did not end within %s", command,
                  duration_format(limit_ms_of(watch->run)).text);
    }
    add_end_of_output(&ending->why, watch->tail);
}

static void run_once(const struct test_run *run, struct launcher *launcher,
                     struct task_result *result, struct buffer *output)
{
    struct own_ending ending;
    result->many_worlds = true;
    if (!launcher_start(launcher, run->mutant, &ending.why)) {
        task_fail(result, STATUS_INCONCLUSIVE, ending.why.text);
        return;
    }
    char *log = run->logs ? text_format("%s/tests.log", run->logs) : NULL;
    struct watch watch = {.run = run,
                          .tap = tap_start(run->extent == UNTIL_DETECTED),
                          .tail = output,
                          .log = log ? fopen(log, "we") : NULL};
    describe_ending(&watch, follow(&watch, launcher), &ending);
    own_judge(&watch.tap, &ending, run->context->mutation->unmutated, result);
    if (watch.log)
        fclose(watch.log);
    tap_release(&watch.tap);
    free(log);
}

/*
 * The process's own folder. Its name is short, and as long for a mutant as for the unmutated run,
 * because the path of a socket in it has a limit. NULL on failure. The caller frees.
 */
static char *make_home(const struct context *context, struct error *error)
{
    char *name = text_format("own-%07d", (int)getpid());
    char *home = subfolder_make(context->scratch, name, SCRATCH_MODE, error);
    free(name);
    return home;
}

/* A run that is stopped cannot tidy up, so its temporary files go into `home`. */
static struct launcher *new_launcher(const struct context *context, const char *copy,
                                     const char *home)
{
    struct error ignored; /* without the folder, the usual one serves */
    char *temporary = home ? subfolder_make(home, "tmp", SCRATCH_MODE, &ignored) : NULL;
    if (temporary)
        setenv("TMPDIR", temporary, 1);
    setenv("CMOCKA_MESSAGE_OUTPUT", "TAP", 1);
    char *folder = context_folder_in(context, copy);
    struct launcher *launcher =
        launcher_new(own_tests_command(context->invocation->target), folder, stop_fd());
    free(folder);
    free(temporary);
    return launcher;
}

/* A new array of ids. */
static json_t *list_passed(json_t *results)
{
    json_t *passed = json_array();
    const char *id;
    const json_t *test;
    json_object_foreach (results, id, test)
        if (verdict_of(test) == VERDICT_PASS)
            json_array_append_new(passed, json_string_nocheck(id));
    return passed;
}

json_t *own_tests_run(const struct test_run *run, struct task_result *result, struct buffer *output)
{
    char *usual = getenv("TMPDIR") ? text_copy(getenv("TMPDIR")) : NULL;
    struct error ignored;
    char *home = make_home(run->context, &ignored);
    struct launcher *launcher = new_launcher(run->context, run->copy, home);
    run_once(run, launcher, result, output);
    launcher_free(launcher);
    folder_remove(home);
    free(home);
    if (usual)
        setenv("TMPDIR", usual, 1);
    else
        unsetenv("TMPDIR");
    free(usual);

    json_auto_t *passed = list_passed(result->tests);
    return json_pack("[O*]", json_array_get(passed, 0));
}

json_t *own_tests_passing(const struct context *context)
{
    bool has_own_tests = own_tests_command(context->invocation->target);
    return has_own_tests ? list_passed(context->mutation->unmutated) : NULL;
}

/* What one process keeps from each mutant for the next. */
struct own_job {
    struct job_home home;
    struct launcher *launcher;
};

static void job_free(void *kept)
{
    struct own_job *job = kept;
    if (!job)
        return;
    launcher_free(job->launcher);
    job_home_release(&job->home);
    free(job);
}

/*
 * The run with no mutant gets such a copy too. If copying loses a file, that run fails, and the
 * loss is not taken for a crash of every mutant.
 */
static struct own_job *job_new(const struct task *task, struct error *error)
{
    const struct context *context = task->context;
    char *home = make_home(context, error);
    if (!home)
        return NULL;
    struct own_job *job = allocate(sizeof *job);
    job_home_init(&job->home, task, home);
    job->launcher = new_launcher(context, job->home.tree.to, home);
    toolchain_enter(task->builds->tools, false);
    toolchain_set_limits(context->invocation->target, "/dev/null"); /* the status shows a crash */
    return job;
}

static bool make_ready(const struct task *task, struct error *error)
{
    if (!*task->kept && !(*task->kept = job_new(task, error)))
        return false;
    struct own_job *job = *task->kept;
    bool replaced = false;
    bool restored = job_home_restore(&job->home, &replaced, error);
    if (replaced)
        launcher_unload(job->launcher);
    return restored;
}

static void try_mutant(const struct task *task, struct task_result *result)
{
    const struct context *context = task->context;
    struct error error;
    const char *name = task->mutant ? NULL : "switched-off";
    char *logs = NULL;
    if (!make_ready(task, &error) ||
        (context->logs && !(logs = builds_open_logs(name, task, &error)))) {
        task_fail(result, STATUS_INCONCLUSIVE, error.text);
        return;
    }
    struct test_run run = builds_describe_run(task);
    run.logs = logs;
    const struct own_job *job = *task->kept;
    struct buffer output = {0};
    run_once(&run, job->launcher, result, &output);
    task_keep_log(result, &output);
    buffer_release(&output);
    builds_close_logs(logs, result);
}

void own_tests_adopt(const struct context *context, struct task *task)
{
    if (!own_tests_command(context->invocation->target) || context->plain)
        return;
    task->run = try_mutant;
    task->release_kept = job_free;
}
