#include "runner/mutate/screening.h"

#include "harness/base/files.h"
#include "harness/base/json.h"
#include "mutants/catalogue.h"
#include "mutants/fate.h"
#include "mutants/ranking.h"
#include "mutants/set_aside.h"
#include "reports/mutation_console.h"
#include "runner/jobs/progress.h"
#include "runner/jobs/scratch.h"
#include "runner/jobs/stop.h"
#include "runner/mutate/assay.h"
#include "runner/mutate/choice.h"
#include "runner/mutate/errands.h"
#include "runner/mutate/survey.h"

#include <stdlib.h>

struct screening {
    struct workshop workshop;
    struct survey survey;
    const struct invocation *invocation;
    struct document *set_aside;
    struct list named; /* of struct mutant, as hints */
    struct list children;
    json_t *result;
    enum exit_status status; /* why a stage returned false; EXIT_CLEAN for a "problem" */
    struct error *error;
};

static bool fail(struct screening *screening, enum exit_status status)
{
    screening->status = status;
    return false;
}

/* For a stage that ends with a "problem", unless it was stopped. */
static bool give_up(struct screening *screening)
{
    return fail(screening, member_text(screening->result, "problem") ? EXIT_CLEAN : EXIT_UNDECIDED);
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
    return workshop->tools || fail(screening, EXIT_UNDECIDED);
}

static bool build_covered(struct screening *screening)
{
    screen_line(screening->invocation->screen, STYLE_BOLD, "Checking an unmutated copy of %s",
                screening->invocation->options->target);
    struct errand errand = {.run = workshop_build_covered, .workshop = &screening->workshop};
    json_t *answers = errands_run(&errand, 1, 1, screening->error);
    bool built = errand_succeeded(json_array_get(answers, 0), screening->result,
                                  "The unmutated copy does not build. It has only the target's "
                                  "folder and the paths in `mutate.also`.");
    json_decref(answers);
    return built || give_up(screening);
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

static bool take_survey(struct screening *screening)
{
    return survey_run(&screening->survey, &screening->workshop, screening->result,
                      screening->error) ||
           give_up(screening);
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

static bool send_child(struct screening *screening, const struct generated *mutant,
                       const json_t *ids)
{
    const struct workshop *workshop = &screening->workshop;
    json_t *borrowed = survey_lend_replies(&screening->survey, mutant);
    struct errand errand = {workshop_test_switched, workshop, mutant, workshop->plain ? NULL : ids,
                            .borrowed = borrowed};
    struct child *child = child_start(&screening->children, errand.run, &errand, screening->error);
    json_decref(borrowed);
    if (child)
        child->task = json_pack("{s:O, s:O}", "name", json_object_get(mutant->facts, "id"), "facts",
                                mutant->facts);
    return child != NULL;
}

static bool start_mutant(struct screening *screening, const struct generated *mutant,
                         struct progress *progress)
{
    const struct workshop *workshop = &screening->workshop;
    const struct survey *survey = &screening->survey;
    json_t *facts = mutant->facts;
    struct evidence evidence = {&survey->coverage, workshop->bench->baseline, &screening->named};
    json_t *ids = ranking_choose(&evidence, mutant);
    /* What is said to be equivalent would meet every scenario, on every run. */
    if (member_text(facts, "set_aside") && !screening->invocation->options->matrix)
        ranking_keep_cheap(&evidence, ids);
    json_t *complaint = json_object_get(survey->unbuilt, member_text(facts, "id"));
    json_object_set_new(facts, "covered_by", ids);
    json_array_append(json_object_get(screening->result, "mutants"), facts);
    if (complaint)
        json_object_update_new(facts,
                               json_pack("{s:s, s:O}", "status", "unbuilt", "reason", complaint));
    if (!complaint && (json_array_size(ids) || workshop->plain))
        return send_child(screening, mutant, ids);
    finish_mutant(screening, facts, progress);
    return true;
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
        if (next < chosen->count && screening->children.count < screening->survey.jobs) {
            if (!start_mutant(screening, chosen->items[next++], &progress))
                return fail(screening, EXIT_UNDECIDED);
            continue;
        }
        progress_show(&progress, &screening->children);
        struct child *child = child_await(&screening->children, PROGRESS_TICK_MS);
        if (child) {
            json_t *mutant = json_object_get(child->task, "facts"); /* the result holds it too */
            json_object_update_new(mutant, errand_take_answer(&screening->children, child));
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
    catalogue_release(&screening->named);
    survey_release(&screening->survey);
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
    static bool (*const stages[])(struct screening *) = {read_inputs, build_covered, choose_mutants,
                                                         take_survey, try_mutants,   NULL};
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
