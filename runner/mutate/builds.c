#include "runner/mutate/builds.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/build.h"
#include "mutants/schemata.h"
#include "mutants/toolchain.h"
#include "mutants/tree.h"
#include "runner/cli/outputs.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"
#include "runner/mutate/test_run.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_BUILD_LOG = 64 << 20 };

static json_t *failure(const char *status, const struct error *error)
{
    return json_pack("{s:s, s:o}", "status", status, "reason", json_from_text(error->text));
}

/* Steals the answer. */
static void reply(int socket, json_t *answer, const struct progress *clock)
{
    json_object_set_new(answer, "seconds", json_real(progress_seconds(clock)));
    channel_send(socket, answer);
    json_decref(answer);
}

static struct tree_copy copy_of(const struct context *context, const char *from, const char *to)
{
    return (struct tree_copy){&context->roots, &context->edited, from, to, context->scratch, 0};
}

static bool build(const struct context *context, const char *copy, struct buffer *output,
                  struct error *error)
{
    const json_t *command = json_at(context->invocation->target->settings, "/mutate/build");
    char *folder = text_format("%s%s", copy, (const char *)context->roots.items[0]);
    char *log = text_format("%s.log", copy);
    struct build build = {json_string_value(command), folder, log, BUILD_LIMIT_MS, stop_fd()};
    bool built = build_run(&build, error) == BUILD_DONE;
    struct error ignored;
    if (output)
        file_read(log, LONGEST_BUILD_LOG, output, &ignored);
    free(log);
    free(folder);
    return built;
}

/* Makes `to` afresh from the user's files. Every source is written, so every one is compiled. */
static bool build_schemata(const struct builds *builds, const char *to, const struct list *mutants,
                           struct buffer *tagged_output, struct error *error)
{
    struct tree_copy copy = copy_of(builds->context, "", to);
    folder_remove(to);
    bool made = tree_copy(&copy, error);
    list_foreach (const struct c_source, source, &builds->generation.sources) {
        struct buffer text = {0};
        schemata_write(source, mutants, tagged_output != NULL, &text);
        made = made && tree_edit(&copy, source->path, &text, error);
        buffer_release(&text);
    }
    return made && build(builds->context, to, tagged_output, error);
}

void builds_build_covered(int socket, const void *argument)
{
    const struct builds *builds = ((const struct task *)argument)->builds;
    struct progress clock = progress_start(NULL, 0);
    struct error error;
    bool built = toolchain_install(builds->tools, &error);
    toolchain_enter(builds->tools, true);
    built = built && build_schemata(builds, builds->covered, &(struct list){0}, NULL, &error);
    reply(socket, built ? json_object() : failure("unbuilt", &error), &clock);
}

/* Moves from `mutants` to `unbuilt` those that the compiler blames. False if it blames none. */
static bool drop_uncompilable(const struct builds *builds, struct list *mutants, json_t *unbuilt)
{
    struct buffer output = {0};
    struct error ignored;
    size_t before = mutants->count;
    build_schemata(builds, builds->switched, mutants, &output, &ignored);
    for (size_t at = before; at--;) {
        const struct generated *mutant = mutants->items[at];
        char *complaint = schemata_find_error(mutant, buffer_text(&output));
        if (complaint) {
            json_object_set_new(unbuilt, member_text(mutant->facts, "id"),
                                json_from_text(complaint));
            list_remove(mutants, mutant);
        }
        free(complaint);
    }
    buffer_release(&output);
    return mutants->count < before;
}

void builds_build_switched(int socket, const void *argument)
{
    const struct builds *builds = ((const struct task *)argument)->builds;
    struct progress clock = progress_start(NULL, 0);
    struct list mutants = {0};
    list_foreach (struct generated, mutant, &builds->chosen)
        if (!builds->plain)
            list_append(&mutants, mutant);
    toolchain_enter(builds->tools, false);
    json_t *unbuilt = json_object();
    struct error error;
    bool built;
    do
        built = build_schemata(builds, builds->switched, &mutants, NULL, &error);
    while (!built && drop_uncompilable(builds, &mutants, unbuilt));
    json_t *answer = built ? json_object() : failure("unbuilt", &error);
    json_object_set_new(answer, "unbuilt", unbuilt);
    list_release(&mutants, NULL);
    reply(socket, answer, &clock);
}

static bool build_alone(const struct context *context, const struct tree_copy *copy,
                        const struct generated *mutant, struct error *error)
{
    struct buffer text = {0};
    json_decref(generated_apply(mutant, &text));
    bool built = tree_edit(copy, mutant->source->path, &text, error) &&
                 build(context, copy->to, NULL, error);
    buffer_release(&text);
    return built;
}

/*
 * A server keeps its data in {{dir}}, but the user's tests may write where they run. The run with
 * all switched off gets a copy too, or whatever a copy lacks would count as each mutant's crash.
 */
static bool needs_own_copy(const struct task *task, const struct test_run *run)
{
    bool is_switched = run->copy == task->builds->switched;
    return (is_switched && own_tests_command(run->context->invocation->target)) ||
           (task->mutant && task->builds->plain);
}

static json_t *test_own_copy(const struct task *task, struct test_run run)
{
    char *own = text_format("%s/copy", run.scratch);
    struct tree_copy copy = copy_of(run.context, run.copy, own);
    struct error error;
    json_t *answer = NULL;
    run.copy = own;
    if (!tree_copy(&copy, &error))
        answer = failure("inconclusive", &error);
    else if (task->mutant && task->builds->plain &&
             !build_alone(run.context, &copy, task->mutant, &error))
        answer = failure("unbuilt", &error);
    else
        answer = test_run_execute(&run);
    free(own);
    return answer;
}

static bool save_log(const char *folder, const char *name, const char *text, struct error *error)
{
    char *path = text_format("%s/%s", folder, name);
    bool saved = file_replace(path, text, strlen(text), error);
    free(path);
    return saved;
}

/* Runs the test run in folders called `name`. Its scratch folder outlasts it only if unmutated. */
static json_t *test_as(const char *name, const struct task *task, struct test_run run)
{
    const struct context *context = run.context;
    struct error error;
    char *scratch = subfolder_make(context->scratch, name, SCRATCH_MODE, &error);
    char *logs = context->logs ? subfolder_make(context->logs, name, LOGS_MODE, &error) : NULL;
    run.scratch = scratch;
    run.logs = logs;
    json_t *answer = NULL;
    if (!scratch || (context->logs && !logs) ||
        (logs && task->mutant &&
         !save_log(logs, "mutant.diff", member_text(task->mutant->facts, "diff"), &error)))
        answer = failure("inconclusive", &error);
    else if (needs_own_copy(task, &run))
        answer = test_own_copy(task, run);
    else
        answer = test_run_execute(&run);
    if (logs && member_text(answer, "log"))
        save_log(logs, "results.log", member_text(answer, "log"), &error);
    if (scratch && task->mutant)
        folder_remove(scratch);
    free(logs);
    free(scratch);
    return answer;
}

static void test_covered(int socket, const struct task *task, const char *name, enum extent extent)
{
    const struct builds *builds = task->builds;
    struct progress clock = progress_start(NULL, 0);
    struct test_run run = {.context = builds->context,
                           .copy = builds->covered,
                           .tools = builds->plain ? NULL : builds->tools,
                           .ids = task->ids,
                           .extent = extent,
                           .borrowed = task->borrowed};
    toolchain_enter(builds->tools, true);
    reply(socket, test_as(name, task, run), &clock);
}

void builds_learn_covered(int socket, const void *argument)
{
    test_covered(socket, argument, "unmutated", UNTIL_LEARNED);
}

void builds_test_covered(int socket, const void *argument)
{
    const struct task *task = argument;
    char *name = text_format("unmutated-%zu", task->part);
    test_covered(socket, task, name, TO_THE_END);
    free(name);
}

void builds_test_switched(int socket, const void *argument)
{
    const struct task *task = argument;
    const struct builds *builds = task->builds;
    struct progress clock = progress_start(NULL, 0);
    bool runs_all = builds->plain || builds->context->invocation->options->matrix;
    struct test_run run = {
        .context = builds->context,
        .copy = builds->switched,
        .mutant = task->mutant ? task->mutant->number : 0,
        .ids = task->ids,
        .extent = runs_all ? TO_THE_END : UNTIL_DETECTED,
        .borrowed = task->borrowed,
        .quiet = builds->quiet && !builds->plain,
        .limit_ms = builds->limit_ms,
        .skips_sleeps = !builds->plain,
    };
    char *name = task->mutant ? text_format("mutant-%s", member_text(task->mutant->facts, "id"))
                              : text_copy("switched-off");
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    for (char *colon = name; (colon = strchr(colon, ':'));) /* which make and PATH would split at */
        *colon = '-';
    toolchain_enter(builds->tools, false);
    reply(socket, test_as(name, task, run), &clock);
    free(name);
}
