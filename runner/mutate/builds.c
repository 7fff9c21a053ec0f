#include "runner/mutate/builds.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/build.h"
#include "mutants/schemata.h"
#include "mutants/toolchain.h"
#include "mutants/tree.h"
#include "runner/cli/outputs.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"
#include "runner/mutate/own_tests.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_BUILD_LOG = 64 << 20 };

bool builds_measure_coverage(const struct builds *builds)
{
    return builds->tools || builds->probes.all.count;
}

struct tree_copy builds_copy_of(const struct context *context, const char *from, const char *to)
{
    return (struct tree_copy){.roots = &context->roots,
                              .edited = &context->edited,
                              .from = from,
                              .to = to,
                              .scratch = context->scratch};
}

enum build_result builds_run_command(const struct context *context, const char *copy,
                                     struct buffer *output, struct error *error)
{
    const json_t *command = json_at(context->invocation->target->settings, "/mutate/build");
    if (!command)
        return BUILD_DONE;
    char *folder = context_folder_in(context, copy);
    char *log = text_format("%s.log", copy);
    struct build build = {json_string_value(command), folder, log, BUILD_LIMIT_MS, stop_fd()};
    enum build_result built = build_run(&build, error);
    struct error ignored;
    if (output)
        file_read(log, LONGEST_BUILD_LOG, output, &ignored);
    free(log);
    free(folder);
    return built;
}

/* Makes `to` afresh from the user's files. Every source is written, so every one is compiled. */
static bool build_schemata(const struct task *task, const char *to, const struct list *sites,
                           struct buffer *tagged_output, struct error *error)
{
    struct tree_copy copy = builds_copy_of(task->context, "", to);
    folder_remove(to);
    bool made = tree_copy(&copy, error);
    list_foreach (const struct source_file, source, &task->builds->generation.sources) {
        struct buffer text = {0};
        schemata_write(source, sites, tagged_output != NULL, &text);
        made = made && tree_edit(&copy, source->path, &text, error);
        buffer_release(&text);
    }
    return made && builds_run_command(task->context, to, tagged_output, error) == BUILD_DONE;
}

void builds_build_covered(const struct task *task, struct task_result *result)
{
    const struct builds *builds = task->builds;
    struct error error;
    bool installed = toolchain_install(builds->tools, &error);
    toolchain_enter(builds->tools, true);
    if (!installed || !build_schemata(task, builds->covered, &(struct list){0}, NULL, &error))
        task_fail(result, STATUS_UNBUILT, error.text);
}

/* Takes the mutants that the compiler blames out of `sites`. False if it blames none. */
static bool drop_uncompilable(const struct task *task, struct list *sites, json_t *unbuilt)
{
    struct buffer output = {0};
    struct error ignored;
    size_t before = sites->count;
    build_schemata(task, task->builds->switched, sites, &output, &ignored);
    for (size_t at = before; at--;) {
        const struct site *site = sites->items[at];
        char *complaint = schemata_find_error(site, buffer_text(&output));
        if (complaint) {
            json_object_set_new(unbuilt, site->mutant->id, json_from_text(complaint));
            list_remove(sites, site);
        }
        free(complaint);
    }
    buffer_release(&output);
    return sites->count < before;
}

void builds_build_switched(const struct task *task, struct task_result *result)
{
    const struct builds *builds = task->builds;
    struct list sites = {0};
    list_foreach (const struct mutant, mutant, &task->context->selected)
        if (!task->context->plain)
            list_append(&sites, (void *)generation_site(&builds->generation, mutant));
    toolchain_enter(builds->tools, false);
    result->unbuilt = json_object();
    struct error error;
    bool built;
    do
        built = build_schemata(task, builds->switched, &sites, NULL, &error);
    while (!built && drop_uncompilable(task, &sites, result->unbuilt));
    if (!built)
        task_fail(result, STATUS_UNBUILT, error.text);
    list_release(&sites, NULL);
}

/* Builds the copy with the task's mutant as its only change. */
static bool build_alone(const struct task *task, const struct tree_copy *copy, struct error *error)
{
    const struct site *site = generation_site(&task->builds->generation, task->mutant);
    struct buffer text = {0};
    edit_free(site_apply(site, &text));
    bool built = tree_edit(copy, site->source->path, &text, error) &&
                 builds_run_command(task->context, copy->to, NULL, error) == BUILD_DONE;
    buffer_release(&text);
    return built;
}

/*
 * A server keeps its data in {{dir}}, so one copy serves all mutants, and own tests look after
 * theirs (own_tests.h). The plain way shares nothing.
 */
static bool needs_own_copy(const struct task *task, const struct test_run *run)
{
    return run->copy == task->builds->switched && task->context->plain &&
           (task->mutant || own_tests_command(run->context->invocation->target));
}

static void test_own_copy(const struct task *task, struct test_run run, struct task_result *result)
{
    char *own = text_format("%s/copy", run.scratch);
    struct tree_copy copy = builds_copy_of(run.context, run.copy, own);
    struct error error;
    run.copy = own;
    if (!tree_copy(&copy, &error))
        task_fail(result, STATUS_INCONCLUSIVE, error.text);
    else if (task->mutant && task->context->plain && !build_alone(task, &copy, &error))
        task_fail(result, STATUS_UNBUILT, error.text);
    else
        test_run_execute(&run, result);
    free(own);
}

static bool save_log(const char *folder, const char *name, const char *text, struct error *error)
{
    char *path = text_format("%s/%s", folder, name);
    bool saved = file_replace(path, text, strlen(text), error);
    free(path);
    return saved;
}

/* The caller frees. */
static char *name_folder(const struct mutant *mutant)
{
    char *name = text_format("mutant-%s", mutant->id);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '_';
    for (char *colon = name; (colon = strchr(colon, ':'));) /* which make and PATH would split at */
        *colon = '-';
    return name;
}

char *builds_open_logs(const char *name, const struct task *task, struct error *error)
{
    char *folder = name ? text_copy(name) : name_folder(task->mutant);
    char *logs = subfolder_make(task->context->logs, folder, LOGS_MODE, error);
    free(folder);
    if (!logs || !task->mutant || save_log(logs, "mutant.diff", task->mutant->diff, error))
        return logs;
    free(logs);
    return NULL;
}

void builds_close_logs(char *logs, const struct task_result *result)
{
    struct error ignored;
    if (logs && result->log)
        save_log(logs, "results.log", json_string_value(result->log), &ignored);
    free(logs);
}

/* A mutant's scratch folder is removed afterwards. */
void builds_test_as(const char *name, const struct task *task, struct test_run run,
                    struct task_result *result)
{
    const struct context *context = run.context;
    char *mutants_name = name ? NULL : name_folder(task->mutant);
    name = name ? name : mutants_name;
    struct error error;
    char *scratch = subfolder_make(context->scratch, name, SCRATCH_MODE, &error);
    char *logs = context->logs ? builds_open_logs(name, task, &error) : NULL;
    run.scratch = scratch;
    run.logs = logs;
    if (!scratch || (context->logs && !logs))
        task_fail(result, STATUS_INCONCLUSIVE, error.text);
    else if (needs_own_copy(task, &run))
        test_own_copy(task, run, result);
    else
        test_run_execute(&run, result);
    builds_close_logs(logs, result);
    if (scratch && task->mutant)
        folder_remove(scratch);
    free(scratch);
    free(mutants_name);
}

static void test_covered(const struct task *task, const char *name, enum extent extent,
                         struct task_result *result)
{
    const struct builds *builds = task->builds;
    struct test_run run = {.context = task->context,
                           .copy = builds->covered,
                           .tools = task->context->plain ? NULL : builds->tools,
                           .probes = builds->tools ? NULL : &builds->probes,
                           .generation = &builds->generation,
                           .ids = task->ids,
                           .extent = extent,
                           .seat = task->seat,
                           .borrowed = task->borrowed};
    if (builds->tools)
        toolchain_enter(builds->tools, true);
    builds_test_as(name, task, run, result);
}

void builds_learn_covered(const struct task *task, struct task_result *result)
{
    test_covered(task, "unmutated", UNTIL_LEARNED, result);
}

void builds_test_covered(const struct task *task, struct task_result *result)
{
    char *name = text_format("unmutated-%zu", task->part);
    test_covered(task, name, TO_THE_END, result);
    free(name);
}

void builds_trace_covered(const struct task *task, struct task_result *result)
{
    result->replies = json_object();
    test_covered(task, "unmutated-trace", TO_THE_END, result);
}

struct test_run builds_describe_run(const struct task *task)
{
    const struct builds *builds = task->builds;
    bool runs_all = task->context->plain || task->context->invocation->options->matrix;
    return (struct test_run){
        .context = task->context,
        .copy = builds->switched,
        .mutant = task->mutant ? task->mutant->number : 0,
        .ids = task->ids,
        .extent = runs_all ? TO_THE_END : UNTIL_DETECTED,
        .borrowed = task->borrowed,
        .quiet = builds->quiet && !task->context->plain,
        .limit_ms = builds->limit_ms,
        .skips_sleeps = !task->context->plain,
        .seat = task->seat,
    };
}

void builds_test_switched(const struct task *task, struct task_result *result)
{
    toolchain_enter(task->builds->tools, false);
    builds_test_as(task->mutant ? NULL : "switched-off", task, builds_describe_run(task), result);
}
