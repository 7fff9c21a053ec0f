/* The order of work, with made-up scenarios and replies. */
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/kinds/load.h"
#include "harness/scheduling/scheduler.h"
#include "harness/search/branches.h"
#include "tests/support/values.h"

/* A write takes this long, so that the test's own time is lost in a budget of a few. */
#define WRITE_MS INT64_C(100000000)

/* A scenario that is estimated to take as long as so many writes. */
#define SCRIPT(id, writes, more) \
    "{id: " id ", title: T, cases: [{rounds: " #writes ", steps: [send: A]}], " more "},"
#define CORE "group: core,"
#define SEARCH "{id: explore, title: T, after: [replay], cases: [steps: [explore: 2]]},"
#define REPLAY SCRIPT("replay", 1, CORE)

static struct target *target;
static struct scheduler *scheduler;

static int leave(void **state)
{
    if (scheduler)
        scheduler_free(scheduler);
    target_free(target);
    return typed_files_leave(state);
}

static void begin_on(const char *settings, const char *scenarios, struct scheduler_options options)
{
    struct error error;
    if (scheduler)
        scheduler_free(scheduler);
    target_free(target);
    typed_file("t.yaml", kept_text(text_format("lease: 5s\nretention: 1h\n%s", settings)));
    target = must(target_load("t.yaml", &error));
    const char *all = kept_text(text_format("[" SCRIPT("control", 1, CORE) "%s]", scenarios));
    scheduler = scheduler_new(target, yaml(all), &options);
}

static void begin(const char *scenarios, struct scheduler_options options)
{
    begin_on(TYPED_TARGET, scenarios, options);
}

static struct scheduler_options budget_of(int64_t writes)
{
    return (struct scheduler_options){.budget_ms = writes * WRITE_MS + WRITE_MS / 2};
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

static void pass(const json_t *job, int64_t ms)
{
    scheduler_finish_job(
        scheduler, job,
        kept(json_pack("{s{sbsbsI}s{sOss}sosI}", "facts", "supervised", true, "has_started", true,
                       "write_ms", (json_int_t)WRITE_MS, "result", "id",
                       json_object_get(job, "name"), "verdict", "pass", "reports", reports_for(job),
                       "ms", (json_int_t)ms)));
}

static const json_t *take(const char *name)
{
    const json_t *job = kept(scheduler_take_job(scheduler));
    assert_non_null(job);
    assert_string_equal(member_text(job, "name"), name);
    return job;
}

/*
 * Runs the rest one by one, and does not name discoveries. A batch of a search takes a minute. A
 * script keeps to its estimate under a budget, and otherwise takes no time.
 */
static void assert_order(const char *expected)
{
    struct buffer names = {0};
    for (json_t *job; (job = kept(scheduler_take_job(scheduler)));) {
        const char *write = member_text(job, "write");
        if (json_object_get(job, "scenario"))
            buffer_printf(&names, "%s%s%s%s", names.size ? " " : "", write ? write : "",
                          write ? "/" : "", member_text(job, "name"));
        int64_t estimate_ms =
            WRITE_MS * json_integer_value(json_at(job, "/scenario/cases/0/rounds"));
        pass(job, json_object_get(job, "batch")      ? 60000
                  : member_flag(job, "has_deadline") ? estimate_ms
                                                     : 0);
    }
    assert_true(scheduler_is_done(scheduler));
    assert_string_equal(kept_text(buffer_take(&names)), expected);
}

#define MIXED                \
    SCRIPT("reuse", 3, CORE) \
    SCRIPT("purge", 2, "")   \
    SCRIPT("expiry", 30, "") SCRIPT("crowd", 3, "") SCRIPT("mine", 50, "group: own")

static void one_world_and_no_budget_keep_the_given_order(void **state)
{
    (void)state;
    begin(SCRIPT("purge", 1, "") SCRIPT("crowd", 99, "") REPLAY, (struct scheduler_options){0});
    assert_order("control purge crowd replay");
}

static void a_budget_takes_core_then_ones_own_then_most_catches_for_the_time(void **state)
{
    (void)state;
    begin(MIXED, budget_of(1000));
    assert_order("control reuse mine crowd purge expiry");
}

static void a_scenario_may_take_all_the_rest_of_the_budget(void **state)
{
    (void)state;
    begin(MIXED, budget_of(1000));
    const json_t *control = take("control");
    assert_null(json_object_get(control, "has_deadline"));
    pass(control, 0);
    assert_in_range(member_integer(take("reuse"), "allowed_ms"), 1000 * WRITE_MS, 1001 * WRITE_MS);
}

static void what_will_not_fit_comes_after_the_search_and_the_shortest_first(void **state)
{
    (void)state;
    begin(REPLAY SCRIPT("burst", 20, CORE) SCRIPT("kill-takeover", 30, CORE)
              SCRIPT("expiry", 1, "after: [kill-takeover]") SCRIPT("crowd", 11, "")
                  SCRIPT("purge", 10, "") SEARCH,
          budget_of(10));
    assert_order("control replay purge explore explore explore explore explore explore explore "
                 "crowd burst kill-takeover expiry");
}

static void a_search_waits_for_a_replay_that_was_passed_over(void **state)
{
    (void)state;
    begin(SCRIPT("replay", 9, CORE) SCRIPT("purge", 1, "") SEARCH, budget_of(2));
    assert_order("control purge replay explore explore explore explore explore explore explore");
}

static void a_search_is_passed_over_if_its_world_would_not_start_in_time(void **state)
{
    (void)state;
    begin(SCRIPT("purge", 5, "") SEARCH, budget_of(4));
    json_t *reply = yaml("{facts: {supervised: true}, result: {verdict: pass}}");
    json_put_at(reply, "/facts/write_ms", json_integer(WRITE_MS));
    json_put_at(reply, "/facts/boot_ms", json_integer(3 * WRITE_MS));
    scheduler_finish_job(scheduler, take("control"), reply);
    assert_order("purge explore explore explore explore explore explore explore");
}

static void estimates_are_corrected_by_the_time_that_scenarios_took(void **state)
{
    (void)state;
    static const struct {
        int writes; /* as long as which `replay` took */
        const char *next;
    } runs[] = {{0, "reuse"}, {5, "burst"}, {10, "purge"}};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        begin(SCRIPT("replay", 5, CORE) SCRIPT("reuse", 12, CORE) SCRIPT("burst", 8, CORE)
                  SCRIPT("purge", 1, ""),
              budget_of(10));
        pass(take("control"), 0);
        pass(take("replay"), runs[i].writes * WRITE_MS);
        take(runs[i].next);
    }
}

static void what_a_spent_budget_leaves_is_undecided_and_counted(void **state)
{
    (void)state;
    begin(REPLAY SCRIPT("burst", 7, "") SCRIPT("reuse", 1, "after: [replay]") SEARCH,
          (struct scheduler_options){.budget_ms = -1});
    scheduler_mind_budget(scheduler);
    pass(take("control"), 0);
    scheduler_mind_budget(scheduler);
    assert_true(scheduler_is_done(scheduler));
    const json_t *results = json_object_get(kept(scheduler_report(scheduler)), "scenarios");
    for (size_t i = 1; i < json_array_size(results); i++) {
        assert_value_is(json_at(json_array_get(results, i), "/verdict"), "inconclusive");
        assert_value_is(json_at(json_array_get(results, i), "/code"), "budget");
    }
    assert_value_is(json_at(results, "/2/untried"), "7");
}

#define TWO_WRITES                                                                     \
    TYPED_SERVER TYPED_EFFECTS "writes:\n"                                             \
                               "  a: {request: POST /a, json: {text: '{{marker}}'}}\n" \
                               "  b: {request: POST /b, json: {text: '{{marker}}'}}\n"

static void under_a_budget_searches_reach_a_verdict_and_then_take_turns(void **state)
{
    (void)state;
    struct scheduler_options options = budget_of(10);
    options.time_share = 1;
    begin_on(TWO_WRITES, SEARCH, options);
    assert_order("a/control b/control a/explore a/explore b/explore b/explore a/explore b/explore "
                 "a/explore b/explore a/explore b/explore a/explore b/explore a/explore b/explore");
}

static void a_long_scenario_starts_in_time_but_not_before_core(void **state)
{
    (void)state;
    struct scheduler_options two = {.worlds = 2};
    begin(REPLAY SCRIPT("a", 2, "") SCRIPT("b", 2, "") SCRIPT("c", 2, "") SCRIPT("d", 2, "")
              SCRIPT("e", 2, "") SCRIPT("long", 4, "") SCRIPT("f", 2, "") SCRIPT("g", 1, ""),
          two);
    assert_order("control replay a long b c d e f g");

    begin(REPLAY SCRIPT("reuse", 1, CORE "after: [replay]") SCRIPT("short", 1, "")
              SCRIPT("shorter", 1, "") SCRIPT("long", 99, ""),
          two);
    pass(take("control"), 0);
    const json_t *replay = take("replay");
    pass(take("short"), 0);
    pass(replay, 0);
    assert_order("reuse long shorter");
}

static void a_long_scenario_starts_early_only_if_the_budget_holds_them_all(void **state)
{
    (void)state;
    const char *scenarios = SCRIPT("crowd", 9, "") SCRIPT("expiry", 7, "") SCRIPT("outage", 7, "");
    struct scheduler_options options = budget_of(12);
    options.worlds = 2;
    begin(scenarios, options);
    pass(take("control"), 0);
    take("crowd");
    options.budget_ms = 10 * WRITE_MS;
    begin(scenarios, options);
    pass(take("control"), 0);
    take("expiry");
}

#define CHAIN                                                                          \
    REPLAY SCRIPT("burst", 1, CORE) SCRIPT("kill-takeover", 1, CORE "after: [replay]") \
        SCRIPT("purge", 1, "") SCRIPT("kill-again", 1, "after: [kill-takeover]")

static void what_is_asked_first_has_only_what_it_rests_on_before_it(void **state)
{
    (void)state;
    begin(CHAIN, (struct scheduler_options){.first = yaml("[id: kill-again, id: gone]")});
    assert_order("control replay kill-takeover kill-again burst purge");
    begin_on(TWO_WRITES, REPLAY SCRIPT("purge", 1, ""),
             (struct scheduler_options){.first = yaml("[{id: purge, write: b}]")});
    assert_order("b/control b/purge a/control a/replay b/replay a/purge");
}

static void a_search_goes_first_only_alone_and_for_its_least_time(void **state)
{
    (void)state;
    struct scheduler_options options = {.first = yaml("[id: explore]"), .time_share = 1};
    begin(CHAIN SEARCH, options);
    assert_order("control replay explore explore burst kill-takeover purge kill-again");
    options.first = yaml("[id: explore, id: purge]");
    begin(CHAIN SEARCH, options);
    assert_order("control purge replay burst kill-takeover kill-again explore explore");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_world_and_no_budget_keep_the_given_order),
        cmocka_unit_test(a_budget_takes_core_then_ones_own_then_most_catches_for_the_time),
        cmocka_unit_test(a_scenario_may_take_all_the_rest_of_the_budget),
        cmocka_unit_test(what_will_not_fit_comes_after_the_search_and_the_shortest_first),
        cmocka_unit_test(a_search_waits_for_a_replay_that_was_passed_over),
        cmocka_unit_test(a_search_is_passed_over_if_its_world_would_not_start_in_time),
        cmocka_unit_test(estimates_are_corrected_by_the_time_that_scenarios_took),
        cmocka_unit_test(what_a_spent_budget_leaves_is_undecided_and_counted),
        cmocka_unit_test(under_a_budget_searches_reach_a_verdict_and_then_take_turns),
        cmocka_unit_test(a_long_scenario_starts_in_time_but_not_before_core),
        cmocka_unit_test(a_long_scenario_starts_early_only_if_the_budget_holds_them_all),
        cmocka_unit_test(what_is_asked_first_has_only_what_it_rests_on_before_it),
        cmocka_unit_test(a_search_goes_first_only_alone_and_for_its_least_time),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, leave);
}
