#include "runner/mutate/survey.h"

#include "harness/base/duration.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "mutants/ranking.h"
#include "runner/mutate/assay.h"
#include "runner/mutate/errands.h"

#define COVERED_FAILS "The unmutated copy does not pass, so no mutant can be judged."
#define SWITCHED_FAILS                                              \
    "The copy that holds the mutants fails with all switched off. " \
    "Is all that it builds within the target's folder or `mutate.also`?"

/* A mutant has hung once it takes this much longer than the unmutated copy did. */
enum { LIMIT_FACTOR = 5, LIMIT_MARGIN_MS = 2000 };

/*
 * Code that runs once in a world is credited to the first test there that reaches it. So that
 * every shard sees the same coverage, the parts depend on neither `--jobs` nor timing.
 */
enum { PARTS = 8 };

struct surveying {
    struct survey *survey;
    struct workshop *workshop;
    json_t *result;
    struct error *error;
    double own_tests_s;
};

static bool take_covered(const struct surveying *surveying, const json_t *answer)
{
    bench_extend_baseline(surveying->workshop->bench, json_object_get(answer, "scenarios"));
    coverage_merge(&surveying->survey->coverage, json_object_get(answer, "coverage"));
    return errand_succeeded(answer, surveying->result, COVERED_FAILS);
}

/* Only `control` can tell whether worlds may run side by side, so a build keeps it company. */
static bool learn_and_build(struct surveying *surveying)
{
    struct survey *survey = surveying->survey;
    struct workshop *workshop = surveying->workshop;
    const struct invocation *invocation = workshop->bench->invocation;
    size_t jobs = invocation->options->jobs;
    const struct errand errands[] = {{.run = workshop_learn_covered, .workshop = workshop},
                                     {.run = workshop_build_switched, .workshop = workshop}};
    json_t *answers = errands_run(errands, COUNT_OF(errands), jobs, surveying->error);
    const json_t *tested = json_array_get(answers, 0);
    const json_t *built = json_array_get(answers, 1);
    survey->replies = json_incref(json_object_get(tested, "replies"));
    survey->unbuilt = json_incref(json_object_get(built, "unbuilt"));
    survey->jobs = member_flag(tested, "many_worlds") ? jobs : 1;
    workshop->quiet = member_flag(tested, "quiet");
    if (assay_own_tests(invocation->target))
        surveying->own_tests_s = json_number_value(json_object_get(tested, "seconds"));
    bool done = take_covered(surveying, tested) &&
                errand_succeeded(built, surveying->result, SWITCHED_FAILS);
    json_decref(answers);
    return done;
}

/* Deals out the ids of the scenarios that have yet to run: a new array of up to PARTS arrays. */
static json_t *deal_the_rest(const struct bench *bench)
{
    json_t *parts = json_array();
    size_t index, dealt = 0;
    const json_t *scenario;
    json_array_foreach (bench->invocation->scenarios, index, scenario) {
        if (json_object_get(bench->baseline, member_text(scenario, "id")))
            continue;
        if (dealt < PARTS)
            json_array_append_new(parts, json_array());
        json_array_append(json_array_get(parts, dealt++ % PARTS), json_object_get(scenario, "id"));
    }
    return parts;
}

static bool cover_the_rest(struct surveying *surveying)
{
    const struct survey *survey = surveying->survey;
    const struct workshop *workshop = surveying->workshop;
    if (assay_own_tests(workshop->bench->invocation->target))
        return true;
    json_t *parts = deal_the_rest(workshop->bench);
    size_t count = json_array_size(parts);
    struct errand errands[PARTS];
    for (size_t i = 0; i < count; i++)
        errands[i] = (struct errand){.run = workshop_test_covered,
                                     .workshop = workshop,
                                     .ids = json_array_get(parts, i),
                                     .borrowed = survey->replies,
                                     .part = i + 1};
    json_t *answers = errands_run(errands, count, survey->jobs, surveying->error);
    bool done = answers != NULL;
    for (size_t i = 0; done && i < count; i++)
        done = take_covered(surveying, json_array_get(answers, i));
    json_decref(answers);
    json_decref(parts);
    return done;
}

static bool all_pass(json_t *results, json_t *run_result, const char *problem)
{
    struct buffer failures = {0};
    bool any_passes = false;
    const char *id;
    const json_t *result;
    json_object_foreach (results, id, result) {
        any_passes |= member_is(result, "verdict", "pass");
        if (member_text(result, "symptom"))
            buffer_printf(&failures, "%s: %s\n", id, member_text(result, "reason"));
    }
    if (!any_passes && !failures.size)
        buffer_printf(&failures, "No test passed. `mutate.tests` must print TAP, or use cmocka.");
    bool passes = !failures.size || errand_note_problem(run_result, problem, failures.data);
    buffer_release(&failures);
    return passes;
}

static bool reaches_sources(const struct surveying *surveying)
{
    bool any = surveying->workshop->plain;
    list_foreach (const struct c_source, source, &surveying->workshop->generation.sources)
        any |= json_object_get(surveying->survey->coverage.tests, source->path) != NULL;
    return any || errand_note_problem(
                      surveying->result, "The tests ran no program that holds `mutate.sources`.",
                      "They must run what `mutate.build` makes, by a relative path.");
}

static int64_t find_limit_ms(const struct surveying *surveying)
{
    const struct bench *bench = surveying->workshop->bench;
    int64_t limit_ms;
    const json_t *setting = json_at(bench->invocation->target->settings, "/mutate/timeout");
    if (json_is_string(setting) && duration_parse(json_string_value(setting), &limit_ms))
        return limit_ms;
    double slowest = surveying->own_tests_s;
    const char *id;
    const json_t *result;
    json_object_foreach (bench->baseline, id, result) {
        double trials = (double)member_integer(result, "trials");
        double seconds = json_number_value(json_object_get(result, "seconds"));
        if (trials > 0 && seconds / trials > slowest)
            slowest = seconds / trials;
    }
    return LIMIT_MARGIN_MS + (int64_t)(LIMIT_FACTOR * slowest * 1000);
}

static bool passes_switched_off(const struct surveying *surveying)
{
    json_t *only_control = json_array();
    struct errand errand = {
        .run = workshop_test_switched, .workshop = surveying->workshop, .ids = only_control};
    json_t *answers = errands_run(&errand, 1, 1, surveying->error);
    const json_t *answer = json_array_get(answers, 0);
    bool passes = errand_succeeded(answer, surveying->result, SWITCHED_FAILS) &&
                  all_pass(json_object_get(answer, "scenarios"), surveying->result, SWITCHED_FAILS);
    json_decref(answers);
    json_decref(only_control);
    return passes;
}

bool survey_run(struct survey *survey, struct workshop *workshop, json_t *result,
                struct error *error)
{
    struct surveying surveying = {survey, workshop, result, .error = error};
    if (!learn_and_build(&surveying) || !cover_the_rest(&surveying) ||
        !all_pass(workshop->bench->baseline, result, COVERED_FAILS) || !reaches_sources(&surveying))
        return false;
    workshop->limit_ms = find_limit_ms(&surveying);
    return passes_switched_off(&surveying);
}

void survey_release(struct survey *survey)
{
    coverage_release(&survey->coverage);
    json_decref(survey->replies);
    json_decref(survey->unbuilt);
}

json_t *survey_lend_replies(const struct survey *survey, const struct generated *mutant)
{
    json_t *reaching = ranking_find_reaching(&survey->coverage, mutant);
    json_t *lent = json_object();
    const char *name;
    json_t *reply;
    json_object_foreach (survey->replies, name, reply) {
        if (!reaching || json_has_text(reaching, name))
            break;
        json_object_set(lent, name, reply);
    }
    json_decref(reaching);
    return lent;
}
