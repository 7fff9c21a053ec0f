#include "runner/mutate/specimen.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/build.h"
#include "mutants/judge.h"
#include "mutants/tree.h"
#include "runner/cli/outputs.h"
#include "runner/cli/selection.h"
#include "runner/jobs/channel.h"
#include "runner/jobs/pool.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"

#include <stdlib.h>

static const char unmutated[] = "unmutated";

struct examination {
    const struct bench *bench;
    const struct mutant *mutant;
    char *scratch; /* holds the worlds and, as "copy", the files */
    char *logs;    /* or NULL */
    char *folder;  /* the copy of the target's folder */
    json_t *answer;
};

/* Always returns false. */
static bool give_up(const struct examination *exam, const char *status, const char *reason)
{
    json_object_set_new(exam->answer, "status", json_string(status));
    json_object_set_new(exam->answer, "reason", json_from_text(reason));
    return false;
}

static bool make_folders(struct examination *exam)
{
    const struct bench *bench = exam->bench;
    struct error error;
    char *name = exam->mutant ? text_format("mutant-%s", member_text(exam->mutant->facts, "id"))
                              : text_copy(unmutated);
    exam->scratch = subfolder_make(bench->scratch, name, SCRATCH_MODE, &error);
    if (bench->logs)
        exam->logs = subfolder_make(bench->logs, name, LOGS_MODE, &error);
    free(name);
    if (!exam->scratch || (bench->logs && !exam->logs))
        return give_up(exam, "unbuilt", error.text);
    exam->folder = text_format("%s/copy%s", exam->scratch, (const char *)bench->roots.items[0]);
    return true;
}

/* A mutant starts from the built copy, so that its build has only the edits to catch up with. */
static bool make_copy(const struct examination *exam)
{
    const struct bench *bench = exam->bench;
    const struct list *files = exam->mutant ? &exam->mutant->files : &(struct list){0};
    struct list edited = {0};
    list_foreach (const struct edited_file, file, files)
        list_append(&edited, file->path);
    char *built = text_format("%s/%s/copy", bench->scratch, unmutated);
    char *own = text_format("%s/copy", exam->scratch);
    struct tree_copy copy = {
        .roots = &bench->roots,
        .edited = exam->mutant ? &edited : &bench->edited,
        .from = exam->mutant ? built : "",
        .to = own,
        .scratch = bench->scratch,
    };
    struct error error;
    bool made = tree_copy(&copy, &error);
    list_foreach (const struct edited_file, file, files)
        made = made && tree_edit(&copy, file->path, &file->contents, &error);
    free(own);
    free(built);
    list_release(&edited, NULL);
    return made || give_up(exam, "unbuilt", error.text);
}

static bool build_copy(const struct examination *exam)
{
    const json_t *settings = exam->bench->invocation->target->settings;
    const char *command = json_string_value(json_at(settings, "/mutate/build"));
    if (!command)
        return true;
    char *log = text_format("%s/build.log", exam->logs ? exam->logs : exam->scratch);
    struct build build = {command, exam->folder, log, BUILD_LIMIT_MS, stop_fd()};
    struct error error;
    enum build_result result = build_run(&build, &error);
    free(log);
    return result == BUILD_DONE ||
           give_up(exam, result == BUILD_TIMED_OUT ? "timed-out" : "unbuilt", error.text);
}

/* Adds the results of `ids` to the answer. A scenario's first result stands. */
static bool check_copy(const struct examination *exam, const struct target *target,
                       const json_t *ids, const char *logs)
{
    const struct invocation *invocation = exam->bench->invocation;
    struct pool_options options = {
        .plan = {.seed = invocation->options->seed},
        .jobs = exam->mutant ? 1 : invocation->options->jobs,
        .scratch = exam->scratch,
        .logs = logs,
        .screen = exam->mutant ? NULL : invocation->screen,
    };
    struct error error;
    struct pool_result result = {0};
    json_t *scenarios = selection_scenarios(invocation->scenarios, ids);
    bool checked = pool_run(target, scenarios, &options, &result, &error);
    json_decref(scenarios);
    json_t *results = json_object_get(exam->answer, "scenarios");
    bool first = json_object_size(results) == 0;
    size_t index;
    json_t *scenario;
    json_array_foreach (json_object_get(result.report, "scenarios"), index, scenario)
        if (!json_object_get(results, member_text(scenario, "id")))
            json_object_set(results, member_text(scenario, "id"), scenario);
    json_object_set_new(exam->answer, "many_worlds", json_boolean(result.many_worlds));
    const char *problem = checked ? member_text(result.report, "problem") : error.text;
    if (problem && first)
        give_up(exam, "crashed", problem);
    json_decref(result.report);
    return !problem;
}

static bool is_killed(const struct examination *exam)
{
    json_t *judged = json_copy(exam->mutant->facts);
    json_object_update(judged, exam->answer);
    judge_mutant(judged, exam->bench->baseline);
    bool killed = member_is(judged, "status", "killed");
    json_decref(judged);
    return killed;
}

/* A second check, so that what these scenarios find cannot block those that judge the mutant. */
static void check_the_rest(const struct examination *exam, const struct target *target)
{
    json_t *rest = json_array();
    size_t index;
    const json_t *scenario;
    json_array_foreach (exam->bench->invocation->scenarios, index, scenario)
        if (!json_object_get(json_object_get(exam->answer, "scenarios"),
                             member_text(scenario, "id")))
            json_array_append(rest, json_object_get(scenario, "id"));
    struct error ignored;
    char *logs = exam->logs ? subfolder_make(exam->logs, "rest", LOGS_MODE, &ignored) : NULL;
    if (json_array_size(rest))
        check_copy(exam, target, rest, logs);
    free(logs);
    json_decref(rest);
}

static void load_and_check(const struct examination *exam, const json_t *ids)
{
    const struct invocation *invocation = exam->bench->invocation;
    struct error error;
    struct target *target = bench_load_target(exam->bench, exam->folder, &error);
    if (!target) {
        give_up(exam, "unbuilt", error.text);
        return;
    }
    if (check_copy(exam, target, ids, exam->logs) && exam->mutant &&
        (invocation->options->matrix || !is_killed(exam)))
        check_the_rest(exam, target);
    target_free(target);
}

void specimen_examine(int socket, const void *context)
{
    const struct specimen *specimen = context;
    struct progress clock = progress_start(NULL, 0);
    struct examination exam = {
        .bench = specimen->bench,
        .mutant = specimen->mutant,
        .answer = json_pack("{s:{}}", "scenarios"),
    };
    bool built_already = !exam.mutant && json_object_size(exam.bench->baseline);
    if (make_folders(&exam) && (built_already || (make_copy(&exam) && build_copy(&exam))))
        load_and_check(&exam, specimen->ids);
    if (exam.mutant && exam.scratch)
        folder_remove(exam.scratch);
    json_object_set_new(exam.answer, "seconds", json_real(progress_seconds(&clock)));
    channel_send(socket, exam.answer);
    json_decref(exam.answer);
    free(exam.folder);
    free(exam.logs);
    free(exam.scratch);
}
