/* The order of a check's jobs, with made-up replies in place of workers. */
#include "harness/scheduling/scheduler.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/kinds/load.h"
#include "tests/support/values.h"

#define SUPERVISED "facts: {supervised: true}, "
#define CONTROL "control: {" SUPERVISED "result: {verdict: pass}}\n"

/* The names of the jobs, and of those taken before the scheduler had learned all. */
static const char *jobs, *jobs_to_learn;

static json_t *select_scenarios(const struct target *target, const char *ids)
{
    struct error error;
    const json_t *all = kept(scenarios_load(target, &error));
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_is_needed_and_undeclared_is_discovered),
        cmocka_unit_test(all_is_learned_once_no_scenario_waits_for_a_discovery),
        cmocka_unit_test(control_blocks_all_and_its_failure_is_the_problem),
        cmocka_unit_test(only_keys_that_do_not_work_block_what_builds_on_replay),
        cmocka_unit_test(only_a_missing_takeover_blocks_the_stale_writers),
        cmocka_unit_test(a_fault_of_the_harness_is_never_a_failure),
        cmocka_unit_test(what_cannot_apply_costs_no_job),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
