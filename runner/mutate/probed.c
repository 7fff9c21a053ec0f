#include "runner/mutate/probed.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "runner/jobs/scratch.h"

#include <stdlib.h>
#include <string.h>

static void build_with(const struct probes *probes, const struct task *task, const char *to,
                       struct task_result *result)
{
    struct error error;
    struct tree_copy copy = builds_copy_of(task->context, "", to);
    folder_remove(to);
    bool made = tree_copy(&copy, &error);
    list_foreach (const struct source_file, source, &task->builds->generation.sources) {
        struct buffer text = {0};
        probes_write(probes, source, &text);
        made = made && tree_edit(&copy, source->path, &text, &error);
        buffer_release(&text);
    }
    if (!made || builds_run_command(task->context, to, NULL, &error) != BUILD_DONE)
        task_fail(result, STATUS_UNBUILT, error.text);
}

void probed_build_plain(const struct task *task, struct task_result *result)
{
    build_with(&(struct probes){0}, task, task->builds->switched, result);
}

/* A build may run the sources, so their probes need files then too. */
static void build_covered(const struct task *task, struct task_result *result)
{
    const struct builds *builds = task->builds;
    struct error error;
    char *folder = subfolder_make(task->context->scratch, "build-probes", SCRATCH_MODE, &error);
    struct probe_watch *watch =
        folder ? probe_watch_new(&builds->probes, &builds->generation, folder, &error) : NULL;
    if (watch)
        build_with(&builds->probes, task, builds->covered, result);
    else
        task_fail(result, STATUS_UNBUILT, error.text);
    probe_watch_free(watch);
    folder_remove(folder);
    free(folder);
}

/* False if told to stop. Otherwise the task has a result, which may be the build's failure. */
static bool build_and_run(struct context *context, const struct builds *builds, struct task *task)
{
    struct task building = {.run = build_covered, .builds = builds};
    bool ran = task_run(context, &building);
    if (building.result.failure != STATUS_NONE)
        task_fail(&task->result, building.result.failure, building.result.reason);
    else
        ran = ran && task_run(context, task);
    task_release(&building);
    return ran;
}

/* Why nothing can be learned from the result, or NULL. Borrowed. */
static const char *find_failure(const struct task_result *result)
{
    if (result->failure != STATUS_NONE)
        return result->reason;
    /* Any of the user's own tests counts. A scenario but `control` may have found a real fault. */
    bool has_control = json_object_get(result->tests, "control");
    const char *id;
    const json_t *test;
    json_object_foreach (result->tests, id, test)
        if (detection_of(test) != STATUS_NONE && (!has_control || text_is(id, "control")))
            return member_text_or(test, "reason", id);
    return NULL;
}

bool probed_build_and_run(struct context *context, struct builds *builds, struct task *task)
{
    if (!context->plain && !probes_place(&builds->probes, &builds->generation, context->error))
        return false;
    if (!build_and_run(context, builds, task))
        return false;
    if (!find_failure(&task->result) || !builds->probes.all.count)
        return true;
    char *why = text_copy(find_failure(&task->result));
    probes_release(&builds->probes);
    bool ran = build_and_run(context, builds, task);
    if (ran && !find_failure(&task->result)) {
        struct screen *screen = context->invocation->screen;
        screen_line(screen, STYLE_DOUBT, "Coverage cannot be measured. With its probes in place:");
        screen_block(screen, STYLE_DIM, "  ", why);
    }
    free(why);
    return ran;
}
