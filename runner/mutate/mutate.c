#include "runner/mutate/mutate.h"

#include "harness/base/json.h"
#include "harness/judge/verdict.h"
#include "mutants/catalogue.h"
#include "mutants/judge.h"
#include "mutants/merge.h"
#include "mutants/tree.h"
#include "reports/mutation_console.h"
#include "reports/mutation_json.h"
#include "runner/cli/outputs.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"
#include "runner/mutate/driver.h"
#include "runner/mutate/own_tests.h"

#include <stdlib.h>

static struct mutation *new_mutation(const struct invocation *invocation)
{
    const struct options *options = invocation->options;
    bool has_own_tests = own_tests_command(invocation->target) != NULL;
    bool generates = options->generated || has_own_tests || !catalogue_exists(invocation->target);
    enum mutant_kind kind = generates ? MUTANT_GENERATED : MUTANT_NAMED;
    struct mutation *mutation = mutation_new(kind, options->target, options->seed);
    struct buffer writes = {0};
    list_foreach (const char, glob, &options->writes)
        buffer_printf(&writes, "%s%s", writes.size ? "," : "", glob);
    mutation->writes = writes.data;
    mutation->shard_index = options->shard.index;
    mutation->shard_count = options->shard.count;
    mutation->thorough =
        !options->only.count && !options->skip.count && !options->since && !options->sample;
    mutation->demands_red = has_own_tests;
    return mutation;
}

static bool run_in_scratch(struct context *context)
{
    struct scratch scratch;
    if (!scratch_open(&scratch, context->error))
        return false;
    context->scratch = scratch.path;
    bool finished = driver_run(context);
    context->scratch = NULL;
    screen_status(context->invocation->screen, "");
    scratch_close(&scratch);
    return finished;
}

static bool prepare_and_run(struct context *context)
{
    if (!tree_find_roots(context->invocation->target, &context->roots, context->error) ||
        !outputs_prepare(context->invocation->options, &context->logs, context->error))
        return context_refuse(context);
    stop_defer();
    bool finished = run_in_scratch(context);
    stop_obey();
    return finished;
}

struct mutation *mutate_run(const struct invocation *invocation, bool plain,
                            enum exit_status *status, struct error *error)
{
    struct progress clock = progress_start(NULL, 0);
    struct mutation *mutation = new_mutation(invocation);
    struct context context = {
        .invocation = invocation, .mutation = mutation, .plain = plain, .error = error};
    bool finished = prepare_and_run(&context);
    free(context.logs);
    list_release(&context.roots, free);
    if (!finished) {
        *status = context.is_bad_input ? EXIT_BAD_INPUT : EXIT_UNDECIDED;
        mutation_free(mutation);
        return NULL;
    }
    mutation->seconds = progress_seconds(&clock);
    judge_conclude(mutation);
    return mutation;
}

/*
 * Whether a test was never red although no mutant names it as a killer. If one does, that mutant
 * was not killed, and its own status says whether the test is at fault.
 */
static bool has_unproven_test(const struct mutation *mutation)
{
    size_t index;
    const json_t *id;
    json_array_foreach (mutation->never_red, index, id) {
        bool is_named = false;
        list_foreach (const struct mutant, mutant, &mutation->mutants)
            is_named |= json_has_text(mutant->killed_by, json_string_value(id));
        if (!is_named)
            return true;
    }
    return false;
}

static bool is_inconclusive_unmutated(const struct mutation *mutation)
{
    const char *id;
    const json_t *result;
    json_object_foreach (mutation->unmutated, id, result)
        if (verdict_of(result) == VERDICT_INCONCLUSIVE)
            return true;
    return false;
}

enum exit_status status_of_mutation(const struct mutation *mutation)
{
    struct score score = mutation_score(mutation);
    if (!mutation->mutants.count)
        return EXIT_UNDECIDED;
    if (score.stale)
        return EXIT_BAD_INPUT;
    if (score.missed || (mutation->demands_red && has_unproven_test(mutation)))
        return EXIT_VIOLATION;
    bool undecided = score.undecided || mutation->problem ||
                     (mutation->kind == MUTANT_NAMED && is_inconclusive_unmutated(mutation));
    return undecided ? EXIT_UNDECIDED : EXIT_CLEAN;
}

/* Writes the reports, prints the result and frees it. */
static enum exit_status report_and_free(struct mutation *mutation, const struct options *options,
                                        struct screen *screen)
{
    mutation->demands_red |= options->strict;
    struct error error;
    json_t *report = mutation_json_new(mutation);
    bool saved = outputs_save_mutation(options, report, &error);
    json_decref(report);
    console_print_mutation(screen, mutation);
    enum exit_status status = status_of_mutation(mutation);
    mutation_free(mutation);
    return saved ? status : status_explained(EXIT_BAD_INPUT, &error);
}

enum exit_status mutate_merge(const json_t *reports, const struct options *options,
                              struct screen *screen)
{
    struct error error;
    struct mutation *mutation = mutation_merge(reports, &error);
    if (mutation)
        return report_and_free(mutation, options, screen);
    error_set(&error, "idemrig: %s", error.text);
    return status_explained(EXIT_BAD_INPUT, &error);
}

enum exit_status command_mutate(const struct invocation *invocation)
{
    struct error error;
    enum exit_status status;
    struct mutation *mutation = mutate_run(invocation, false, &status, &error);
    return mutation ? report_and_free(mutation, invocation->options, invocation->screen)
                    : status_explained(status, &error);
}
