#include "runner/screening.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "mutants/fate.h"
#include "mutants/ranking.h"
#include "mutants/set_aside.h"
#include "reports/mutation_console.h"
#include "runner/assay.h"
#include "runner/channel.h"
#include "runner/child.h"
#include "runner/choice.h"
#include "runner/progress.h"
#include "runner/scratch.h"
#include "runner/stop.h"
#include "runner/workshop.h"

#include <stdlib.h>

/* A mutant has hung once it takes this much longer than the unmutated copy did. */
enum { LIMIT_FACTOR = 5, LIMIT_MARGIN_MS = 2000 };

struct screening {
    struct workshop workshop;
    const struct invocation *invocation;
    struct document *set_aside;
    struct coverage coverage;
    struct list named; /* of struct mutant, as hints */
    struct list children;
    size_t jobs;
    json_t *unbuilt;
    json_t *result;
    enum exit_status status; /* why a stage returned false; EXIT_CLEAN for a "problem" */
    struct error *error;
};

static bool fail(struct screening *screening, enum exit_status status)
{
    screening->status = status;
    return false;
}

static bool note_problem(struct screening *screening, const char *what, const char *details)
{
    char *problem = text_format("%s\n%s", what, details);
    json_object_set_new(screening->result, "problem", json_from_text(problem));
    free(problem);
    return false;
}

/* Ends the child. The answer is a new reference. */
static json_t *take_answer(struct screening *screening, struct child *child)
{
    json_t *answer = channel_receive(child->socket);
    child_end(&screening->children, child);
    return answer ? answer
                  : json_pack("{s:s, s:s}", "status", "inconclusive", "reason",
                              "the idemrig process that was checking it died");
}

/* Waits for one errand. NULL if it could not be run, or ended in a mishap that means `problem`. */
static json_t *run_errand(struct screening *screening, void (*run)(int, const void *),
                          const json_t *ids, const char *problem)
{
    struct errand errand = {.workshop = &screening->workshop, .ids = ids};
    struct child *child = child_start(&screening->children, run, &errand, screening->error);
    if (child)
        child->task = json_object();
    while (child && !child_await(&screening->children, -1))
        if (stop_requested())
            child = NULL;
    if (!child) {
        fail(screening, EXIT_UNDECIDED);
        return NULL;
    }
    json_t *answer = take_answer(screening, child);
    if (!member_text(answer, "status"))
        return answer;
    note_problem(screening, problem, member_text(answer, "reason"));
    json_decref(answer);
    return NULL;
}

static bool read_inputs(struct screening *screening)
{
    struct workshop *workshop = &screening->workshop;
    struct bench *bench = workshop->bench;
    const struct target *target = screening->invocation->target;
    if (!generation_open(&workshop->generation, target, &bench->roots, screening->error) ||
        !set_aside_load(target, &screening->set_aside, screening->error))
        return fail(screening, EXIT_BAD_INPUT);
    list_foreach (const struct c_source, source, &workshop->generation.sources)
        list_append(&bench->edited, source->path);
    struct error ignored; /* a target need not have named mutants */
    if (!catalogue_load(target, &bench->roots, screening->invocation->scenarios, &screening->named,
                        &ignored))
        catalogue_release(&screening->named);
    workshop->covered = text_format("%s/covered", bench->scratch);
    workshop->switched = text_format("%s/switched", bench->scratch);
    workshop->tools = subfolder_make(bench->scratch, "tools", SCRATCH_MODE, screening->error);
    screening->coverage = (struct coverage){.tools = workshop->tools, .copy = workshop->covered};
    return workshop->tools || fail(screening, EXIT_UNDECIDED);
}

static bool build_covered(struct screening *screening)
{
    screen_line(screening->invocation->screen, STYLE_BOLD, "Checking an unmutated copy of %s",
                screening->invocation->options->target);
    json_t *answer = run_errand(screening, workshop_build_covered, NULL,
                                "The unmutated copy does not build. It has only the target's "
                                "folder and the paths in `mutate.also`.");
    json_decref(answer);
    return answer != NULL;
}

static bool choose_mutants(struct screening *screening)
{
    struct workshop *workshop = &screening->workshop;
    const struct list *mutants = &workshop->generation.mutants;
    if (!generation_run(&workshop->generation, workshop->covered, workshop->tools,
                        screening->error) ||
        !set_aside_apply(screening->set_aside, mutants, screening->error))
        return fail(screening, EXIT_BAD_INPUT);
    json_t *all = json_array();
    list_foreach (const struct generated, mutant, mutants)
        json_array_append(all, mutant->facts);
    json_t *ids = choice_make(screening->invocation, all, screening->result, screening->error);
    list_foreach (struct generated, mutant, mutants)
        if (json_has_text(ids, member_text(mutant->facts, "id")))
            list_append(&workshop->chosen, mutant);
    json_decref(all);
    json_decref(ids);
    return ids || fail(screening, EXIT_BAD_INPUT);
}

static bool check_passes(struct screening *screening, const json_t *answer, const char *problem)
{
    struct buffer failures = {0};
    bool any_passes = false;
    const char *id;
    const json_t *result;
    json_object_foreach (json_object_get(answer, "scenarios"), id, result) {
        any_passes |= member_is(result, "verdict", "pass");
        if (member_text(result, "symptom"))
            buffer_printf(&failures, "%s: %s\n", id, member_text(result, "reason"));
    }
    if (!any_passes && !failures.size)
        buffer_printf(&failures, "No test passed. `mutate.tests` must print TAP, or use cmocka.");
    bool passes = !failures.size || note_problem(screening, problem, failures.data);
    buffer_release(&failures);
    return passes;
}

static int64_t find_limit_ms(const struct target *target, const json_t *answer)
{
    int64_t limit_ms;
    const char *setting = json_string_value(json_at(target->settings, "/mutate/timeout"));
    if (setting && duration_parse(setting, &limit_ms))
        return limit_ms;
    double slowest =
        assay_own_tests(target) ? json_number_value(json_object_get(answer, "seconds")) : 0;
    const char *id;
    const json_t *result;
    json_object_foreach (json_object_get(answer, "scenarios"), id, result) {
        double trials = (double)member_integer(result, "trials");
        double seconds = json_number_value(json_object_get(result, "seconds"));
        if (trials > 0 && seconds / trials > slowest)
            slowest = seconds / trials;
    }
    return LIMIT_MARGIN_MS + (int64_t)(LIMIT_FACTOR * slowest * 1000);
}

static bool read_coverage(struct screening *screening, json_t *snapshots)
{
    const char *folder;
    const json_t *ids;
    struct error error;
    json_object_foreach (snapshots, folder, ids)
        if (!coverage_add(&screening->coverage, folder, ids, &error))
            return note_problem(screening, "gcov failed.", error.text);
    bool any = screening->workshop.plain;
    list_foreach (const struct c_source, source, &screening->workshop.generation.sources)
        any |= json_object_get(screening->coverage.tests, source->path) != NULL;
    return any || note_problem(screening, "The tests ran no program that holds `mutate.sources`.",
                               "They must run what `mutate.build` makes, by a relative path.");
}

static bool test_covered(struct screening *screening)
{
    static const char problem[] = "The unmutated copy does not pass, so no mutant can be judged.";
    json_t *answer = run_errand(screening, workshop_test_covered, NULL, problem);
    if (!answer)
        return false;
    json_object_update(screening->workshop.bench->baseline, json_object_get(answer, "scenarios"));
    screening->jobs = member_flag(answer, "many_worlds") ? screening->invocation->options->jobs : 1;
    screening->workshop.quiet = member_flag(answer, "quiet");
    screening->workshop.limit_ms = find_limit_ms(screening->invocation->target, answer);
    bool ready = check_passes(screening, answer, problem) &&
                 read_coverage(screening, json_object_get(answer, "snapshots"));
    json_decref(answer);
    return ready;
}

static bool build_switched(struct screening *screening)
{
    static const char problem[] =
        "The copy that holds the mutants fails with all switched off. "
        "Is all that it builds within the target's folder or `mutate.also`?";
    json_t *answer = run_errand(screening, workshop_build_switched, NULL, problem);
    if (!answer)
        return false;
    screening->unbuilt = json_incref(json_object_get(answer, "unbuilt"));
    json_decref(answer);
    json_t *only_control = json_array();
    answer = run_errand(screening, workshop_test_switched, only_control, problem);
    bool passes = answer && check_passes(screening, answer, problem);
    json_decref(only_control);
    json_decref(answer);
    return passes;
}

static void finish_mutant(struct screening *screening, json_t *mutant, struct progress *progress)
{
    fate_decide(mutant, screening->workshop.bench->baseline);
    if (fate_is_detected(member_text(mutant, "status")))
        json_object_del(mutant, "log");
    screen_status(screening->invocation->screen, "");
    console_print_mutant(screening->invocation->screen, mutant);
    progress->done++;
}

static bool start_mutant(struct screening *screening, const struct generated *mutant,
                         struct progress *progress)
{
    const struct workshop *workshop = &screening->workshop;
    json_t *facts = mutant->facts;
    struct evidence evidence = {&screening->coverage, workshop->bench->baseline, &screening->named};
    json_t *ids = ranking_choose(&evidence, mutant);
    /* What is said to be equivalent would meet every scenario, on every run. */
    if (member_text(facts, "set_aside") && !screening->invocation->options->matrix)
        ranking_keep_cheap(&evidence, ids);
    json_t *complaint = json_object_get(screening->unbuilt, member_text(facts, "id"));
    json_object_set_new(facts, "covered_by", ids);
    json_array_append(json_object_get(screening->result, "mutants"), facts);
    if (complaint)
        json_object_update_new(facts,
                               json_pack("{s:s, s:O}", "status", "unbuilt", "reason", complaint));
    if (complaint || (!json_array_size(ids) && !workshop->plain)) {
        finish_mutant(screening, facts, progress);
        return true;
    }
    struct errand errand = {workshop, mutant, workshop->plain ? NULL : ids};
    struct child *child =
        child_start(&screening->children, workshop_test_switched, &errand, screening->error);
    if (child)
        child->task = json_pack("{s:O, s:O}", "name", json_object_get(facts, "id"), "facts", facts);
    return child != NULL;
}

static bool try_mutants(struct screening *screening)
{
    const struct list *chosen = &screening->workshop.chosen;
    struct screen *screen = screening->invocation->screen;
    screen_line(screen, STYLE_BOLD, "Trying %zu of %zu generated mutants", chosen->count,
                screening->workshop.generation.mutants.count);
    struct progress progress = progress_start(screen, chosen->count);
    for (size_t next = 0; progress.done < chosen->count;) {
        if (stop_requested())
            return fail(screening, EXIT_UNDECIDED);
        if (next < chosen->count && screening->children.count < screening->jobs) {
            if (!start_mutant(screening, chosen->items[next++], &progress))
                return fail(screening, EXIT_UNDECIDED);
            continue;
        }
        progress_show(&progress, &screening->children);
        struct child *child = child_await(&screening->children, PROGRESS_TICK_MS);
        if (child) {
            json_t *mutant = json_object_get(child->task, "facts"); /* the result holds it too */
            json_object_update_new(mutant, take_answer(screening, child));
            finish_mutant(screening, mutant, &progress);
        }
    }
    json_object_set_new(screening->result, "trying_seconds",
                        json_real(progress_seconds(&progress)));
    return true;
}

static void release(struct screening *screening)
{
    struct workshop *workshop = &screening->workshop;
    child_end_all(&screening->children);
    json_decref(screening->unbuilt);
    catalogue_release(&screening->named);
    coverage_release(&screening->coverage);
    document_free(screening->set_aside);
    list_release(&workshop->bench->edited, NULL);
    list_release(&workshop->chosen, NULL);
    generation_release(&workshop->generation);
    free(workshop->switched);
    free(workshop->covered);
    free(workshop->tools);
}

enum exit_status screening_run(struct bench *bench, bool plain, json_t *result, struct error *error)
{
    static bool (*const stages[])(struct screening *) = {
        read_inputs, build_covered, choose_mutants, test_covered, build_switched,
        try_mutants, NULL};
    const struct invocation *invocation = bench->invocation;
    struct screening screening = {.workshop = {.bench = bench, .plain = plain},
                                  .invocation = invocation,
                                  .result = result,
                                  .error = error};
    json_object_set_new(result, "generated", json_true());
    /* A scenario that was spared after a kill has not had its chance to go red. */
    if (!invocation->options->matrix && !assay_own_tests(invocation->target))
        json_object_set_new(result, "thorough", json_false());
    for (size_t i = 0; stages[i] && stages[i](&screening);)
        i++;
    release(&screening);
    return screening.status;
}
