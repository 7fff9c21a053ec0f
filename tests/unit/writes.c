/* Many writes in one target: how they are read and scheduled, and where a placed key can go. */
#include "reports/writes.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/drivers/key_places.h"
#include "harness/kinds/load.h"
#include "harness/scheduling/scheduler.h"
#include "tests/support/values.h"

#define ROUTE(name, more) "  " name ": {request: POST /" name ", body: '{{marker}}', " more "}\n"
#define API(a, b) TYPED_SERVER TYPED_EFFECTS "writes:\n" ROUTE("a", a) ROUTE("b", b)
#define STARTED "facts: {has_started: true}, "

static void a_write_has_the_targets_promises_under_its_own(void **state)
{
    (void)state;
    const char *target = "lease: 5s\n" API("", "lease: 9s, effects: GET /b");
    assert_target_gives(target, "/writes/0/lease/min", "5000");
    assert_target_gives(target, "/writes/0/effects/effects/path", "/notes");
    assert_target_gives(target, "/writes/1/lease/min", "9000");
    assert_target_gives(target, "/writes/1/effects/effects/path", "/b");
    assert_target_gives("lease: 5s\n" API("", "profile: stripe"), "/writes/1/lease", NULL);
    assert_target_gives(API("refused: {body: ''}", ""), "/writes/1/refused", NULL);
}

static void what_belongs_to_one_write_is_refused_elsewhere(void **state)
{
    (void)state;
    assert_target_refused("refused: {body: ''}\n" API("", ""), "move it under that write's name");
    assert_target_refused(API("before: {run: x, capture: {id: ''}}", "headers: {A: '{{id}}'}"),
                          "{{id}} is not available here");
    assert_target_refused(API("provider: {answer: 1}", "provider: {answer: 2}"), "one provider");
}

static void a_captured_key_is_not_the_idempotency_key(void **state)
{
    (void)state;
    const char *write = TYPED_SERVER TYPED_EFFECTS "write: {request: 'PUT /{{key}}/{{marker}}'}\n";
    assert_target_gives(write, "/key", "{placed: true}");
    assert_target_gives(kept_text(text_format("%ssetup: {run: x, capture: {key: ''}}", write)),
                        "/key", "{header: Idempotency-Key, quoted: true}");
}

static void a_key_is_left_out_with_whatever_holds_it(void **state)
{
    (void)state;
    assert_value_is(
        kept(request_without_key(yaml("{path: '/a?k={{key}}&x=1', headers: {K: 'id-{{key}}'}, "
                                      "json: {list: [{k: '{{key}}', n: 1}]}}"))),
        "{path: '/a?x=1', headers: {}, json: {list: [{n: 1}]}}");
    assert_null(request_without_key(yaml("{path: '/a/{{key}}'}")));
    assert_null(request_without_key(yaml("{json: ['{{key}}']}")));
    assert_null(request_without_key(yaml("{run: 'add {{key}}'}")));
    assert_true(request_has_key_in_path(yaml("{path: '/a/{{key}}?x=1'}")));
    assert_false(request_has_key_in_path(yaml("{path: '/a?k={{key}}'}")));
    assert_true(request_takes_nul_in_key(yaml("{path: '/{{key}}', json: {k: '{{key}}'}}")));
    assert_false(request_takes_nul_in_key(yaml("{headers: {K: '{{key}}'}}")));
}

/* Each job's write and name, and whether worlds could run side by side as it was handed out. */
static const char *jobs;

/* Runs `control` and `replay`. `replies` has them by write and name, and by default a pass. */
static json_t *carry_out(const char *replies)
{
    struct error error;
    typed_file("t.yaml", API("", ""));
    struct target *target = must(target_load("t.yaml", &error));
    const json_t *all = kept(scenarios_load(target, &error));
    json_t *scenarios = kept(json_pack("[OO]", json_find_where(all, "id", "control"),
                                       json_find_where(all, "id", "replay")));
    struct scheduler *scheduler = scheduler_new(target, scenarios, &(struct scheduler_options){0});
    struct buffer names = {0};
    for (json_t *job; (job = kept(scheduler_take_job(scheduler)));) {
        const char *name = member_text(job, "name"), *write = member_text(job, "write");
        buffer_printf(&names, "%s%s/%s%s", names.size ? " " : "", write, name,
                      scheduler_allows_many_worlds(scheduler) ? "+" : "");
        json_t *reply = json_object_get(json_object_get(yaml(replies), write), name);
        reply = reply ? reply : yaml("{" STARTED "result: {verdict: pass}}");
        json_object_set_new(json_object_get(reply, "result"), "id", json_string(name));
        scheduler_finish_job(scheduler, job, reply);
    }
    assert_true(scheduler_is_done(scheduler));
    json_t *report = kept(scheduler_report(scheduler));
    jobs = kept_text(buffer_take(&names));
    scheduler_free(scheduler);
    target_free(target);
    return report;
}

static void one_world_runs_until_no_write_is_seen_to_share_a_store(void **state)
{
    (void)state;
    carry_out("{}");
    assert_string_equal(jobs, "a/control b/control a/replay+ b/replay+");
    carry_out("b: {control: {facts: {has_started: true, shares_store: true}, "
              "result: {verdict: pass}}}");
    assert_string_equal(jobs, "a/control b/control a/replay b/replay");
}

static void a_failed_control_blocks_its_own_write_alone(void **state)
{
    (void)state;
    const json_t *report = carry_out(
        "a: {control: {" STARTED "result: {verdict: inconclusive, reason: why, details: log}}}");
    assert_string_equal(jobs, "a/control b/control b/replay+");
    assert_null(json_object_get(report, "problem"));
    assert_value_is(json_object_get(result_find(report, "a", "control"), "details"), "log");
    assert_value_is(kept(writes_table(report)), "[[write, verdict, undecided, passed, skipped], "
                                                "[a, inconclusive, '2', '', ''], "
                                                "[b, pass, '', '2', '']]");
}

static void a_world_that_does_not_start_is_not_tried_for_each_write(void **state)
{
    (void)state;
    const json_t *report =
        carry_out("a: {control: {result: {verdict: inconclusive, reason: why, details: log}}}");
    assert_string_equal(jobs, "a/control");
    assert_value_is(json_object_get(report, "problem"), "\"why\\nlog\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_has_the_targets_promises_under_its_own),
        cmocka_unit_test(what_belongs_to_one_write_is_refused_elsewhere),
        cmocka_unit_test(a_captured_key_is_not_the_idempotency_key),
        cmocka_unit_test(a_key_is_left_out_with_whatever_holds_it),
        cmocka_unit_test(one_world_runs_until_no_write_is_seen_to_share_a_store),
        cmocka_unit_test(a_failed_control_blocks_its_own_write_alone),
        cmocka_unit_test(a_world_that_does_not_start_is_not_tried_for_each_write),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
