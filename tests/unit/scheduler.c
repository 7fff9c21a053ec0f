/* The order of a check's jobs, with made-up replies in place of workers. */
#include "harness/scheduling/scheduler.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/kind.h"
#include "harness/kinds/load.h"
#include "harness/process/loop.h"
#include "harness/search/branches.h"
#include "tests/support/values.h"

#include <time.h>

#define SUPERVISED "facts: {supervised: true}, "
#define CONTROL "control: {" SUPERVISED "result: {verdict: pass}}\n"

/* The names of the jobs, and of those taken before the scheduler had learned all. */
static const char *jobs, *jobs_to_learn;

/* Loading takes far longer than any test here, so it is done once for each kind. */
static const json_t *all_scenarios(const struct target *target)
{
    static json_t *by_kind;
    struct error error;
    by_kind = by_kind ? by_kind : kept(json_object());
    if (!json_object_get(by_kind, target->kind->name))
        json_object_set_new(by_kind, target->kind->name, must(scenarios_load(target, &error)));
    return json_object_get(by_kind, target->kind->name);
}

static json_t *select_scenarios(const struct target *target, const char *ids)
{
    const json_t *all = all_scenarios(target);
    json_t *selected = kept(json_array());
    size_t i;
    json_t *scenario;
    json_array_foreach (all, i, scenario)
        if (json_has_text(yaml(ids), member_text(scenario, "id")))
            json_array_append(selected, scenario);
    return selected;
}

/* `replies` has them by the job's name: null for a worker's death, and by default a pass. */
static json_t *carry_out(const char *settings, const char *ids, const char *replies)
{
    struct error error;
    typed_file("t.yaml", kept_text(text_format(TYPED_TARGET "%s", settings)));
    struct target *target = must(target_load("t.yaml", &error));
    struct scheduler *scheduler =
        scheduler_new(target, select_scenarios(target, ids), &(struct scheduler_options){0});
    struct buffer names = {0};
    assert_false(scheduler_has_learned_all(scheduler));
    jobs_to_learn = NULL;
    for (json_t *job; (job = kept(scheduler_take_job(scheduler)));) {
        const char *name = member_text(job, "name");
        json_t *reply = json_object_get(yaml(replies), name);
        reply = reply ? reply : yaml("result: {verdict: pass}");
        json_object_set_new(json_object_get(reply, "result"), "id", json_string(name));
        scheduler_finish_job(scheduler, job, json_is_null(reply) ? NULL : reply);
        buffer_printf(&names, "%s%s", names.size ? ", " : "", name);
        if (!jobs_to_learn && scheduler_has_learned_all(scheduler))
            jobs_to_learn = kept_text(text_copy(names.data));
    }
    assert_true(scheduler_is_done(scheduler));
    json_t *report = kept(scheduler_report(scheduler));
    jobs = kept_text(buffer_take(&names));
    scheduler_free(scheduler);
    target_free(target);
    return report;
}

static void only_what_is_needed_and_undeclared_is_discovered(void **state)
{
    (void)state;
    carry_out("", "[control, replay]", CONTROL);
    assert_string_equal(jobs, "control, replay");
    carry_out("", "[control, kill-takeover]", CONTROL);
    assert_string_equal(jobs, "control, finding the retention, mapping the steps, "
                              "finding the lease, kill-takeover");
    carry_out("lease: 5s\nretention: 1h", "[control, kill-takeover]", CONTROL);
    assert_string_equal(jobs, "control, mapping the steps, kill-takeover");
}

static void all_is_learned_once_no_scenario_waits_for_a_discovery(void **state)
{
    (void)state;
    carry_out("", "[control, replay, reuse]", CONTROL);
    assert_string_equal(jobs_to_learn, "control");
    carry_out("lease: 5s\nretention: 1h", "[control, replay, kill-takeover, key-absent]", CONTROL);
    assert_string_equal(jobs_to_learn, "control, replay, mapping the steps");
}

static void control_blocks_all_and_its_failure_is_the_problem(void **state)
{
    (void)state;
    const json_t *report =
        carry_out("", "[control, replay, purge]",
                  "control: {failure: {code: down, reason: \"no start\\nthe log\"}}");
    assert_string_equal(jobs, "control");
    assert_string_equal(member_text(report, "problem"), "no start\nthe log");
    assert_value_is(json_at(report, "/scenarios/0/verdict"), "inconclusive");
    assert_value_is(json_at(report, "/scenarios/2/verdict"), "blocked");
    report = carry_out("", "[control]", "control: {failure: {code: down, reason: no start}}");
    assert_value_is(json_at(report, "/problem"), "no start");
}

static void only_keys_that_do_not_work_block_what_builds_on_replay(void **state)
{
    (void)state;
    carry_out("", "[control, replay, reuse]",
              CONTROL "replay: {result: {verdict: fail, findings: [rule: dialect]}}");
    assert_string_equal(jobs, "control, replay, reuse");
    carry_out("", "[control, replay, reuse, key-absent]",
              CONTROL "replay: {result: {verdict: fail, findings: [rule: same-answer]}}");
    assert_string_equal(jobs, "control, replay, reuse, key-absent");
    carry_out("", "[control, replay, reuse, key-absent]",
              CONTROL "replay: {result: {verdict: fail, findings: [rule: at-most-once]}}");
    assert_string_equal(jobs, "control, replay, key-absent");
}

static void only_a_missing_takeover_blocks_the_stale_writers(void **state)
{
    (void)state;
    const char *ids = "[control, kill-takeover, stale-writer-completed]";
    const json_t *report = carry_out(
        "", ids, CONTROL "kill-takeover: {result: {verdict: fail, findings: [rule: recovers]}}");
    assert_value_is(json_at(report, "/scenarios/2/reason"), "kill-takeover did not pass");
    report = carry_out(
        "", ids, CONTROL "kill-takeover: {result: {verdict: fail, findings: [rule: exclusive]}}");
    assert_value_is(json_at(report, "/scenarios/2/verdict"), "pass");
}

static void a_fault_of_the_harness_is_never_a_failure(void **state)
{
    (void)state;
    const json_t *report = carry_out("", "[control, replay]", CONTROL "replay: null");
    assert_value_is(json_at(report, "/scenarios/1/verdict"), "inconclusive");
    report = carry_out("", "[control, claim-race]",
                       CONTROL "mapping the steps: {failure: {code: hang, reason: hung}}");
    assert_value_is(json_at(report, "/scenarios/1/verdict"), "inconclusive");
    assert_value_is(json_at(report, "/scenarios/1/reason"), "hung");
}

static void what_cannot_apply_costs_no_job(void **state)
{
    (void)state;
    const json_t *report = carry_out("", "[control, in-flight, purge]",
                                     "control: {result: {verdict: pass}, facts: {unsupervised: "
                                     "{code: no-ptrace, reason: no ptrace}}}");
    assert_value_is(json_at(report, "/scenarios/1/verdict"), "inconclusive");
    assert_value_is(json_at(report, "/scenarios/2/verdict"), "skip");
    assert_string_equal(jobs, "control");
    assert_mentions(member_text(json_at(report, "/scenarios/1"), "reason"), "ptrace");
    assert_mentions(member_text(json_at(report, "/scenarios/2"), "advice"), "purge: ");
}

#define FOUR_MORE "[control, replay, reuse, burst, key-absent, key-distinct]"
#define STUCK(trouble) "{trouble: " trouble ", ms: 1500, result: {verdict: inconclusive}}\n"

static void three_stuck_jobs_in_a_row_end_the_run(void **state)
{
    (void)state;
    const json_t *report =
        carry_out("", FOUR_MORE,
                  CONTROL "reuse: " STUCK("hang") "burst: " STUCK(
                      "down") "key-absent: {trouble: down, failure: {code: down, reason: gone}}");
    assert_string_equal(jobs, "control, replay, reuse, burst, key-absent");
    assert_value_is(json_at(report, "/scenarios/5/code"), "not-run");
    assert_mentions(member_text(json_at(report, "/scenarios/5"), "reason"), "3 times in a row");
    assert_value_is(json_at(report, "/scenarios/2/trouble"), "hang");
    assert_value_is(json_at(report, "/scenarios/2/seconds"), "1.5");
    assert_null(json_at(report, "/problem"));
    carry_out("", FOUR_MORE,
              CONTROL
              "reuse: " STUCK("hang") "burst: " STUCK("answer") "key-absent: " STUCK("hang"));
    assert_mentions(jobs, "key-distinct");
    report = carry_out("", FOUR_MORE,
                       CONTROL "reuse: " STUCK("hang") "burst: " STUCK(
                           "hang") "key-absent: {trouble: hang, result: {verdict: fail}}");
    assert_mentions(jobs, "key-distinct");
    assert_null(json_at(report, "/scenarios/4/trouble"));
}

static void what_a_blocked_scenario_blocks_names_the_first_cause(void **state)
{
    (void)state;
    const json_t *report =
        carry_out("", "[control, replay, kill-takeover, stale-writer-pending]",
                  CONTROL "replay: {result: {verdict: fail, findings: [rule: available]}}");
    assert_value_is(json_at(report, "/scenarios/3/reason"), "replay did not pass");
    report = carry_out("", "[control, replay, reuse]",
                       CONTROL "replay: {result: {verdict: blocked, reason: further back}}");
    assert_value_is(json_at(report, "/scenarios/2/reason"), "further back");
    assert_value_is(json_at(report, "/scenarios/2/code"), "blocked");
    carry_out("", "[control, replay]", "control: {result: {verdict: fail}}");
    assert_string_equal(jobs, "control");
    carry_out("", "[control, replay, reuse]", CONTROL "replay: {result: {verdict: skip}}");
    assert_string_equal(jobs, "control, replay, reuse");
    report = carry_out("", "[control]",
                       "control: {result: {verdict: inconclusive, reason: r, details: log}}");
    assert_string_equal(member_text(report, "problem"), "r\nlog");
    assert_null(json_at(report, "/scenarios/0/details"));
}

/* So long that the test's own time is lost in it. */
#define LONG_BUDGET_MS INT64_C(1000000000)

/* It lasts until the next is loaded. */
static const struct target *load_target(const char *text)
{
    static struct target *target;
    struct error error;
    typed_file("t.yaml", text);
    if (target)
        target_free(target);
    target = must(target_load("t.yaml", &error));
    return target;
}

/* The next job, which must have that name. */
static const json_t *take(struct scheduler *scheduler, const char *name)
{
    const json_t *job = kept(scheduler_take_job(scheduler));
    assert_non_null(job);
    assert_string_equal(member_text(job, "name"), name);
    return job;
}

static void pass(struct scheduler *scheduler, const json_t *job, const char *facts)
{
    scheduler_finish_job(
        scheduler, job,
        kept(json_pack("{sOs{ss}}", "facts", yaml(facts), "result", "verdict", "pass")));
}

/* A scheduler whose `control` has passed, and has learned those facts. */
static struct scheduler *past_control(const char *ids, struct scheduler_options options,
                                      const char *facts)
{
    const struct target *target = load_target(TYPED_TARGET);
    struct scheduler *scheduler = scheduler_new(target, select_scenarios(target, ids), &options);
    const json_t *control = kept(scheduler_take_job(scheduler));
    assert_null(json_object_get(control, "has_deadline"));
    assert_null(scheduler_take_job(scheduler));
    assert_false(scheduler_allows_many_worlds(scheduler));
    assert_int_equal(scheduler_estimate_ms(scheduler), -1);
    pass(scheduler, control, facts);
    return scheduler;
}

static void a_job_carries_the_options_and_what_has_been_learned(void **state)
{
    (void)state;
    struct scheduler_options options = {
        .seed = 9, .prove = true, .fails_fast = true, .quiet = true};
    struct scheduler *scheduler =
        past_control("[control, replay]", options, "{has_started: true, weights: {notes: 1}}");
    json_t *job = kept(scheduler_take_job(scheduler));
    assert_value_is(json_at(job, "/scenario/id"), "replay");
    json_object_del(job, "scenario");
    assert_value_is(job, "{name: replay, seed: 9, prove: true, fails_fast: true, facts: "
                         "{has_started: true, weights: {notes: 1}, quiet: true}}");
    assert_true(scheduler_allows_many_worlds(scheduler) && scheduler_found_quiet(scheduler));
    assert_false(scheduler_is_done(scheduler));
    assert_int_equal(json_array_size(scheduler_decided(scheduler)), 1);
    scheduler_free(scheduler);

    scheduler = past_control("[control]", (struct scheduler_options){0},
                             "{has_started: true, shares_store: true}");
    assert_false(scheduler_allows_many_worlds(scheduler) || scheduler_found_quiet(scheduler));
    scheduler_free(scheduler);
}

static void no_discovery_starts_once_the_budget_is_spent(void **state)
{
    (void)state;
    struct scheduler *scheduler =
        past_control("[control, claim-race]", (struct scheduler_options){.budget_ms = -1}, "{}");
    assert_null(scheduler_take_job(scheduler));
    assert_value_is(json_at(scheduler_decided(scheduler), "/1/code"), "budget");
    scheduler_free(scheduler);
}

/* A scheduler of scenarios that are written out here, whose `control` has passed. */
static struct scheduler *with_one_case(const char *block, struct scheduler_options options)
{
    const json_t *scenarios = yaml(kept_text(text_format(
        "[{id: control, cases: [steps: [send: A]]}, {id: own, title: T, cases: [%s]}]", block)));
    struct scheduler *scheduler = scheduler_new(load_target(TYPED_TARGET), scenarios, &options);
    pass(scheduler, take(scheduler, "control"), "supervised: true");
    return scheduler;
}

static void a_discovery_waits_for_those_that_it_rests_on(void **state)
{
    (void)state;
    struct scheduler *scheduler =
        with_one_case("needs: [takeover]", (struct scheduler_options){.budget_ms = LONG_BUDGET_MS});
    const json_t *retention = take(scheduler, "finding the retention");
    const json_t *steps = take(scheduler, "mapping the steps");
    pass(scheduler, retention, "{}");
    assert_null(scheduler_take_job(scheduler));
    pass(scheduler, steps, "{}");
    pass(scheduler, take(scheduler, "finding the lease"), "{}");
    pass(scheduler, take(scheduler, "mapping a takeover"), "{}");
    pass(scheduler, take(scheduler, "own"), "{}");
    assert_true(scheduler_is_done(scheduler));
    scheduler_free(scheduler);
}

static struct scheduler *store_past_control(int64_t budget_ms)
{
    const struct target *store = load_target("store: {run: ./adapter}");
    struct scheduler *scheduler =
        scheduler_new(store, select_scenarios(store, "[control, store-claim]"),
                      &(struct scheduler_options){.budget_ms = budget_ms});
    pass(scheduler, take(scheduler, "control"), "{}");
    return scheduler;
}

static void a_stores_scenario_runs_whole_or_not_at_all(void **state)
{
    (void)state;
    struct scheduler *scheduler = store_past_control(LONG_BUDGET_MS);
    assert_null(json_object_get(take(scheduler, "store-claim"), "has_deadline"));
    scheduler_free(scheduler);

    scheduler = store_past_control(-1);
    assert_null(scheduler_take_job(scheduler));
    assert_value_is(json_at(scheduler_decided(scheduler), "/1/code"), "budget");
    scheduler_free(scheduler);
}

static void nothing_is_learned_without_control(void **state)
{
    (void)state;
    struct scheduler *scheduler =
        scheduler_new(load_target(TYPED_TARGET), yaml("[]"), &(struct scheduler_options){0});
    assert_false(scheduler_has_learned_all(scheduler));
    scheduler_free(scheduler);
}

static void a_report_has_its_format_and_the_seconds_that_the_check_took(void **state)
{
    (void)state;
    int64_t before_ms = monotonic_ms();
    struct scheduler *scheduler =
        past_control("[control]", (struct scheduler_options){.seed = 9}, "{}");
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    const json_t *report = kept(scheduler_report(scheduler));
    double seconds = json_real_value(json_object_get(report, "seconds"));
    assert_true(seconds >= 0.001 && seconds <= (double)(monotonic_ms() - before_ms) / 1000);
    assert_value_is(json_at(report, "/format"), "1");
    assert_value_is(json_at(report, "/seed"), "9");
    scheduler_free(scheduler);
}

/* The plain plan has one branch with a failed call, and that one has five with two. */
static json_t *reports_for(const json_t *job)
{
    struct branch each[5];
    json_t *reports = json_array();
    size_t i;
    json_t *plan;
    json_array_foreach (json_at(job, "/batch/plans"), i, plan) {
        size_t deviations = json_array_size(plan) - 1;
        struct branches branches = {each, .count = deviations == 0 ? 1 : deviations == 1 ? 5 : 0};
        for (size_t j = 0; j < branches.count; j++)
            each[j] = (struct branch){{"db: SET", j + 1, .kind = DEVIATION_FAIL},
                                      .key = 10 * deviations + j + 1};
        json_array_append_new(reports, json_pack("{so}", "branches", branches_to_json(&branches)));
    }
    return reports;
}

/* The search's result, where each scripted job takes `scripted_s` and each schedule 10 s. */
static json_t *explore_with(struct scheduler_options options, const char *settings, int scripted_s)
{
    struct error error;
    typed_file("t.yaml",
               kept_text(text_format(TYPED_TARGET "lease: 5s\nretention: 1h\n%s", settings)));
    struct target *target = must(target_load("t.yaml", &error));
    struct scheduler *scheduler =
        scheduler_new(target, select_scenarios(target, "[control, replay, explore]"), &options);
    for (json_t *job; (job = kept(scheduler_take_job(scheduler)));) {
        json_t *reports = reports_for(job);
        json_int_t ms = 1000 * (json_int_t)(json_array_size(reports) ? 10 * json_array_size(reports)
                                                                     : (size_t)scripted_s);
        assert_int_equal(kept_text(scheduler_describe_exploration(scheduler)) != NULL,
                         json_array_size(reports) > 0);
        scheduler_finish_job(scheduler, job,
                             kept(json_pack("{s{sb}s{sOss}sosI}", "facts", "supervised", true,
                                            "result", "id", json_object_get(job, "name"), "verdict",
                                            "pass", "reports", reports, "ms", ms)));
    }
    assert_true(scheduler_is_done(scheduler));
    json_t *report = kept(scheduler_report(scheduler));
    scheduler_free(scheduler);
    target_free(target);
    return json_at(report, "/scenarios/2");
}

static void a_search_takes_its_share_of_the_time_but_completes_one_fault(void **state)
{
    (void)state;
    struct scheduler_options in_check = {.time_share = 1}, in_shard = {.time_share = 2};
    const json_t *hurried = explore_with(in_check, "", 0);
    assert_value_is(json_at(hurried, "/trials"), "2");
    assert_value_is(json_at(hurried, "/seconds"), "20.0");
    assert_value_is(json_at(hurried, "/verdict"), "pass");
    assert_value_is(json_at(hurried, "/explored/cut_short"), "true");
    /* There are four scripted jobs: the two scenarios and two discoveries. */
    assert_value_is(json_at(explore_with(in_check, "", 9), "/trials"), "4");
    assert_value_is(json_at(explore_with(in_shard, "", 7), "/trials"), "6");
}

static void a_search_that_is_asked_for_goes_to_its_bound_unless_time_is_real(void **state)
{
    (void)state;
    const char *external = "services: {db: {external: 'localhost:1'}}";
    const json_t *whole = explore_with((struct scheduler_options){0}, "", 0);
    assert_value_is(json_at(whole, "/reason"), "all 7 schedules with up to 2 faults and a switch");
    assert_value_is(json_at(whole, "/explored/cut_short"), "false");
    assert_value_is(json_at(explore_with((struct scheduler_options){0}, external, 0), "/trials"),
                    "2");
    struct scheduler_options two = {.exploration.faults = 2}, one = {.exploration.faults = 1};
    assert_value_is(json_at(explore_with(two, external, 0), "/trials"), "7");
    assert_value_is(json_at(explore_with(one, "", 0), "/explored/cut_short"), "true");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_takes_its_share_of_the_time_but_completes_one_fault),
        cmocka_unit_test(a_search_that_is_asked_for_goes_to_its_bound_unless_time_is_real),
        cmocka_unit_test(only_what_is_needed_and_undeclared_is_discovered),
        cmocka_unit_test(all_is_learned_once_no_scenario_waits_for_a_discovery),
        cmocka_unit_test(control_blocks_all_and_its_failure_is_the_problem),
        cmocka_unit_test(only_keys_that_do_not_work_block_what_builds_on_replay),
        cmocka_unit_test(only_a_missing_takeover_blocks_the_stale_writers),
        cmocka_unit_test(a_fault_of_the_harness_is_never_a_failure),
        cmocka_unit_test(what_cannot_apply_costs_no_job),
        cmocka_unit_test(three_stuck_jobs_in_a_row_end_the_run),
        cmocka_unit_test(what_a_blocked_scenario_blocks_names_the_first_cause),
        cmocka_unit_test(a_job_carries_the_options_and_what_has_been_learned),
        cmocka_unit_test(no_discovery_starts_once_the_budget_is_spent),
        cmocka_unit_test(a_discovery_waits_for_those_that_it_rests_on),
        cmocka_unit_test(a_stores_scenario_runs_whole_or_not_at_all),
        cmocka_unit_test(nothing_is_learned_without_control),
        cmocka_unit_test(a_report_has_its_format_and_the_seconds_that_the_check_took),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
