/* idemrig mutate */
#include "runner/mutate/mutate.h"

#include "harness/base/json.h"
#include "mutants/judge.h"
#include "mutants/merge.h"
#include "mutants/tree.h"
#include "mutants/verdict.h"
#include "reports/mutation_console.h"
#include "reports/mutation_json.h"
#include "runner/cli/outputs.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"
#include "runner/mutate/generated.h"
#include "runner/mutate/named.h"
#include "runner/mutate/select.h"
#include "runner/mutate/test_run.h"

#include <stdlib.h>

static bool choose_named(struct context *context, const struct list *catalogue, struct list *chosen,
                         json_t *result, struct error *error)
{
    json_t *all = json_array();
    list_foreach (const struct mutant, mutant, catalogue)
        json_array_append(all, mutant->facts);
    json_t *ids = select_mutants(context->invocation, all, result, error);
    list_foreach (struct mutant, mutant, catalogue) {
        if (!json_has_text(ids, member_text(mutant->facts, "id")))
            continue;
        list_append(chosen, mutant);
        list_foreach (const struct edited_file, file, &mutant->files)
            list_append(&context->edited, file->path);
    }
    json_decref(ids);
    json_decref(all);
    return ids != NULL;
}

static enum exit_status run_named(struct context *context, json_t *result, struct error *error)
{
    const struct invocation *invocation = context->invocation;
    struct list catalogue = {0};
    struct list chosen = {0};
    enum exit_status status = EXIT_BAD_INPUT;
    if (catalogue_load(invocation->target, &context->roots, invocation->scenarios, &catalogue,
                       error) &&
        choose_named(context, &catalogue, &chosen, result, error))
        status = named_run(context, &chosen, result, error) ? EXIT_CLEAN : EXIT_UNDECIDED;
    list_release(&context->edited, NULL);
    list_release(&chosen, NULL);
    catalogue_release(&catalogue);
    return status;
}

static enum exit_status run_in_scratch(struct context *context, bool plain, json_t *result,
                                       struct error *error)
{
    const struct invocation *invocation = context->invocation;
    struct scratch scratch;
    if (!scratch_open(&scratch, error))
        return EXIT_UNDECIDED;
    context->scratch = scratch.path;
    enum exit_status status =
        invocation->options->generated || own_tests_command(invocation->target)
            ? generated_run(context, plain, result, error)
            : run_named(context, result, error);
    screen_status(invocation->screen, "");
    scratch_close(&scratch);
    return status;
}

json_t *mutate_run(const struct invocation *invocation, bool plain, enum exit_status *status,
                   struct error *error)
{
    struct progress clock = progress_start(NULL, 0);
    json_t *result = select_new_result(invocation->options);
    struct context context = {.invocation = invocation,
                              .unmutated = json_object_get(result, "baseline")};
    *status = EXIT_BAD_INPUT;
    if (tree_find_roots(invocation->target, &context.roots, error) &&
        outputs_prepare(invocation->options, &context.logs, error)) {
        stop_defer();
        *status = run_in_scratch(&context, plain, result, error);
        stop_obey();
    }
    free(context.logs);
    list_release(&context.roots, free);
    if (*status != EXIT_CLEAN) {
        json_decref(result);
        return NULL;
    }
    json_object_set_new(result, "seconds", json_real(progress_seconds(&clock)));
    judge_conclude(result);
    return result;
}

enum exit_status status_of_mutation(const json_t *result)
{
    bool undecided = member_text(result, "problem") != NULL;
    bool never_red = false;
    const json_t *mutants = json_object_get(result, "mutants");
    const char *id;
    const json_t *scenario;
    json_object_foreach (json_object_get(result, "baseline"), id, scenario) {
        undecided |= verdict_of(scenario) == VERDICT_INCONCLUSIVE;
        /* Its mutant may have gone untried, which leaves the matter open. */
        bool named = false;
        for (size_t i = 0; i < json_array_size(mutants); i++)
            named |= json_has_text(json_object_get(json_array_get(mutants, i), "killed_by"), id);
        never_red |= !named && json_has_text(json_object_get(result, "never_red"), id);
    }
    size_t index;
    const json_t *mutant;
    json_array_foreach (mutants, index, mutant) {
        if (member_is(mutant, "status", "survived") || member_is(mutant, "status", "overkilled"))
            return EXIT_VIOLATION;
        undecided |= !member_is(mutant, "status", "killed");
    }
    if (never_red)
        return EXIT_VIOLATION;
    return undecided ? EXIT_UNDECIDED : EXIT_CLEAN;
}

static enum exit_status status_of_generated(const json_t *result)
{
    const json_t *score = json_object_get(result, "score");
    json_int_t inconclusive = json_integer_value(json_at(score, "/statuses/inconclusive"));
    if (member_integer(score, "stale"))
        return EXIT_BAD_INPUT;
    if (member_integer(score, "missed") > inconclusive || json_at(result, "/never_red/0"))
        return EXIT_VIOLATION;
    return inconclusive || member_text(result, "problem") ? EXIT_UNDECIDED : EXIT_CLEAN;
}

enum exit_status mutate_report(const json_t *result, const struct options *options,
                               struct screen *screen)
{
    struct error error;
    json_t *report = mutation_json_new(result);
    bool saved = outputs_save_mutation(options, report, &error);
    json_decref(report);
    console_print_mutation(screen, result);
    if (!saved)
        return status_explained(EXIT_BAD_INPUT, &error);
    if (!json_at(result, "/mutants/0"))
        return EXIT_UNDECIDED;
    return member_flag(result, "generated") ? status_of_generated(result)
                                            : status_of_mutation(result);
}

enum exit_status mutate_merge(const json_t *reports, const struct options *options,
                              struct screen *screen)
{
    struct error error;
    json_t *result = mutation_merge(reports, &error);
    if (!result) {
        error_set(&error, "idemrig: %s", error.text);
        return status_explained(EXIT_BAD_INPUT, &error);
    }
    enum exit_status status = mutate_report(result, options, screen);
    json_decref(result);
    return status;
}

enum exit_status command_mutate(const struct invocation *invocation)
{
    struct error error;
    enum exit_status status;
    json_t *result = mutate_run(invocation, false, &status, &error);
    if (!result)
        return status_explained(status, &error);
    status = mutate_report(result, invocation->options, invocation->screen);
    json_decref(result);
    return status;
}
