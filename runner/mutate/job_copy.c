#include "runner/mutate/job_copy.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/runtime.h"
#include "mutants/tool.h"
#include "runner/jobs/scratch.h"
#include "runner/mutate/builds.h"
#include "runner/mutate/job_home.h"
#include "runner/mutate/kept_world.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SECOND_NS INT64_C(1000000000)

struct job_copy {
    char *folder; /* holds the world and `home` */
    struct job_home home;
    struct kept_world world;
};

static struct job_copy *job_copy_new(const struct task *task)
{
    struct job_copy *job = allocate(sizeof *job);
    struct error ignored; /* without the folders, copying fails and says so */
    char *name = text_format("job-%d", (int)getpid());
    free(subfolder_make(task->context->scratch, name, SCRATCH_MODE, &ignored));
    job->folder = text_format("%s/%s", task->context->scratch, name);
    free(subfolder_make(job->folder, "tree", SCRATCH_MODE, &ignored));
    job_home_init(&job->home, task, text_format("%s/tree", job->folder));
    job->world.scratch = job->folder;
    free(name);
    return job;
}

static void job_copy_free(void *kept)
{
    struct job_copy *job = kept;
    kept_world_release(&job->world);
    job_home_release(&job->home);
    folder_remove(job->folder);
    free(job->folder);
    free(job);
}

static bool passes_syntax_check(const char *copy, const struct source_file *source,
                                struct error *error)
{
    const json_t *words = runtime_of(source->language).syntax_check;
    if (!words)
        return true;
    struct list command = {0};
    for (size_t i = 0; i < json_array_size(words); i++)
        list_append(&command, text_copy(json_string_value(json_array_get(words, i))));
    list_append(&command, text_copy(basename(source->path)));
    list_append(&command, NULL);
    char *folder = text_format("%s%s", copy, source->path);
    *basename(folder) = '\0';
    struct buffer output = {0};
    bool passes = tool_run(folder, (const char *const *)command.items, &output, error) ||
                  error_set(error, "%s%s", error->text, buffer_text(&output));
    buffer_release(&output);
    free(folder);
    list_release(&command, free);
    return passes;
}

/*
 * A file may be loaded only when a request needs it, and its syntax error would then pass for a
 * detection. The checker on the PATH may be missing, or older than the server's runtime, so it is
 * believed only if it accepts the unmutated file.
 */
static bool is_loadable(const struct task *task, const struct job_copy *job,
                        const struct source_file *source, struct error *error)
{
    struct error ignored;
    return passes_syntax_check(job->home.tree.to, source, error) ||
           !passes_syntax_check(task->builds->switched, source, &ignored);
}

static void edit_and_build(const struct task *task, struct task_result *result)
{
    const struct job_copy *job = task->argument;
    const struct generation *generation = &task->builds->generation;
    const struct site *site = task->mutant ? generation_site(generation, task->mutant) : NULL;
    struct error error;
    struct buffer text = {0};
    bool edited = true;
    if (site) {
        edit_free(site_apply(site, &text));
        edited = tree_edit(&job->home.tree, site->source->path, &text, &error);
    } else {
        list_foreach (const struct source_file, source, &generation->sources)
            edited = edited && tree_edit(&job->home.tree, source->path, &source->text, &error);
    }
    buffer_release(&text);
    enum build_result built = BUILD_FAILED;
    if (edited && (!site || is_loadable(task, job, site->source, &error)))
        built = builds_run_command(task->context, job->home.tree.to, NULL, &error);
    if (built != BUILD_DONE)
        task_fail(result, edited && built == BUILD_FAILED ? STATUS_UNBUILT : STATUS_INCONCLUSIVE,
                  error.text);
}

/* A build ends all the children of its process, so it cannot run beside the kept services. */
static bool put_in(const struct task *task, const struct job_copy *job, struct task_result *result)
{
    struct task building = {
        .run = edit_and_build, .builds = task->builds, .mutant = task->mutant, .argument = job};
    bool is_in = task_run(task->context, &building)
                     ? building.result.failure == STATUS_NONE ||
                           task_fail(result, building.result.failure, building.result.reason)
                     : task_fail(result, STATUS_INCONCLUSIVE, task->context->error->text);
    task_release(&building);
    return is_in;
}

static bool put_back(struct job_copy *job, struct task_result *result)
{
    struct error error;
    return job_home_restore(&job->home, &(bool){false}, &error) ||
           task_fail(result, STATUS_INCONCLUSIVE, error.text);
}

/*
 * Makes the next edit fall in a later second than this one. A cache outside the copy may go by a
 * file's size and its time in seconds, and would take one mutant for another.
 */
static void note_edit(const struct task *task, struct job_copy *job)
{
    const struct site *site = generation_site(&task->builds->generation, task->mutant);
    char *path = text_format("%s%s", job->home.tree.to, site->source->path);
    struct stat edited;
    if (stat(path, &edited) == 0 && edited.st_mtime >= job->home.tree.newest_ns / SECOND_NS)
        job->home.tree.newest_ns = (edited.st_mtime + 1) * SECOND_NS;
    free(path);
}

static void run_tests(const struct task *task, struct job_copy *job, struct task_result *result)
{
    struct test_run run = builds_describe_run(task);
    run.copy = job->home.tree.to;
    run.kept = &job->world;
    builds_test_as(task->mutant ? NULL : basename(job->folder), task, run, result);
}

static void try_once(const struct task *task, struct job_copy *job, struct task_result *result)
{
    if (put_back(job, result) && put_in(task, job, result))
        run_tests(task, job, result);
    if (task->mutant)
        note_edit(task, job);
}

/* The id of the first test that detects the mutant, or NULL. Borrowed. */
static const char *find_detector(const struct task_result *result)
{
    const char *id;
    const json_t *test;
    json_object_foreach (result->tests, id, test)
        if (detection_of(test) != STATUS_NONE)
            return id;
    return NULL;
}

/* Whether the result may say more about the machine than about the mutant. */
static bool may_be_bad_luck(const struct task_result *result)
{
    const char *detector = find_detector(result);
    if (!detector)
        return result->never_started || result->failure == STATUS_TIMED_OUT;
    return result->met_time_limit ||
           detection_of(json_object_get(result->tests, detector)) == STATUS_CRASHED;
}

/* Takes the result back, unless the unmutated copy does better in the same test just now. */
static void compare_with_unmutated(const struct task *task, struct job_copy *job,
                                   struct task_result *result)
{
    struct task unmutated = {.context = task->context,
                             .builds = task->builds,
                             .ids = json_pack("[s*]", find_detector(result)),
                             .result.tests = json_object()};
    if (put_back(job, &unmutated.result))
        run_tests(&unmutated, job, &unmutated.result);
    if (unmutated.result.failure != STATUS_NONE || find_detector(&unmutated.result)) {
        json_object_clear(result->tests);
        task_fail(result, STATUS_INCONCLUSIVE,
                  "it hung or went down, but so did the unmutated copy straight afterwards. The "
                  "machine may be too busy: lower --jobs, or raise `mutate.timeout`");
    }
    task_release(&unmutated);
}

static void try_mutant(const struct task *task, struct task_result *result)
{
    if (!*task->kept)
        *task->kept = job_copy_new(task);
    struct job_copy *job = *task->kept;
    try_once(task, job, result);
    if (!task->mutant || !may_be_bad_luck(result))
        return;
    task_result_clear(result);
    try_once(task, job, result);
    if (may_be_bad_luck(result))
        compare_with_unmutated(task, job, result);
}

/* The plain way shares nothing between mutants. */
static void try_alone(const struct task *task, struct task_result *result)
{
    struct job_copy *job = job_copy_new(task);
    try_once(task, job, result);
    job_copy_free(job);
}

void job_copy_adopt(const struct context *context, struct task *task)
{
    task->run = context->plain ? try_alone : try_mutant;
    task->release_kept = context->plain ? NULL : job_copy_free;
}
