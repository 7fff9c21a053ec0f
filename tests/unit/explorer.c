/* What becomes of a search's findings and counts, with no server. */
#include "harness/base/json.h"
#include "harness/explorer/batch.h"
#include "harness/explorer/exploration.h"
#include "harness/explorer/extent.h"
#include "harness/explorer/shrink.h"
#include "harness/explorer/witness.h"
#include "harness/kinds/load.h"
#include "tests/support/values.h"

#include <stdlib.h>
#include <string.h>

#define HELD(step) .until = {step, 1}

static const struct moves found = {{{MOVE_SEND, 0, HELD("db: GET")},
                                    {MOVE_FAIL, .attempt = 0},
                                    {MOVE_SEND, .attempt = 1, .until = {"write \"a\": #1", 2}},
                                    {MOVE_SEND_OTHER, .attempt = 2},
                                    {.kind = MOVE_PASS_LEASE},
                                    {MOVE_SEND, 3, HELD("db: SET")},
                                    {MOVE_RELEASE, .attempt = 3},
                                    {MOVE_RELEASE, .attempt = 1},
                                    {MOVE_SEND, .attempt = 4}},
                                   9};

/* It takes attempt 1 held, a jump, attempt 3, and the release of the first, in that order. */
static bool needs_stale_writer(const struct moves *moves, void *context)
{
    (void)context;
    int seen = 0;
    for (const struct move *move = moves->each; move < moves->each + moves->count; move++)
        seen += (seen == 0 && move->attempt == 1 && move->until.name) ||
                (seen == 1 && move->kind == MOVE_PASS_LEASE) || (seen == 2 && move->attempt == 3) ||
                (seen == 3 && move->attempt == 1);
    return seen == 4;
}

static void a_schedule_shrinks_to_the_moves_that_it_needs(void **state)
{
    (void)state;
    struct moves moves = found;
    moves_shrink(&moves, needs_stale_writer, NULL);
    assert_value_is(kept(moves_to_case(&moves)),
                    "steps: [{send: A, until: 'write \"a\": #1', nth: 2}, {clock: past-lease}, "
                    "{send: B, until: end}, {release: A, until: end}]");
}

static void a_saved_file_reads_back_as_its_schedule(void **state)
{
    (void)state;
    struct error error;
    char *text = moves_to_file(&found, "`fenced` holds: \"so\" # \xff", "yes");
    typed_file("saved.yaml", text);
    free(text);
    typed_file("t.yaml", TYPED_TARGET "scenarios: saved.yaml\n");
    struct target *target = target_load("t.yaml", &error);
    json_t *scenario = json_find_where(kept(scenarios_load(target, &error)), "id", "saved");
    target_free(target);
    if (!scenario)
        fail_msg("%s", error.text);
    assert_mentions(member_text(scenario, "title"), "`fenced` holds: \"so\" # ");
    size_t i;
    json_t *step;
    json_array_foreach (json_at(scenario, "/cases/0/steps"), i, step)
        json_object_del(step, "line");
    assert_true(json_equal(json_at(scenario, "/cases/0/steps"),
                           json_object_get(kept(moves_to_case(&found)), "steps")));
}

static void moves_amount_to_faults_and_switches(void **state)
{
    (void)state;
    static const enum deviation_kind wanted[] = {DEVIATION_FAIL, DEVIATION_SWITCH,
                                                 DEVIATION_OTHER_REQUEST};
    enum deviation_kind kinds[2 * MOST_MOVES];
    assert_int_equal(moves_list_deviations(&found, kinds), 3);
    assert_memory_equal(kinds, wanted, sizeof wanted);
}

/* One attempt is held, and `next` follows. With `restarts`, a restart comes last. */
static json_t *mark_of(enum rule rule, enum move_kind next, bool restarts)
{
    struct moves moves = {{{MOVE_SEND, 0, HELD("db: SET")}, {.kind = next}, {.kind = MOVE_RESTART}},
                          2 + restarts};
    return kept(witness_mark(rule, NULL, &moves));
}

static void a_finding_that_only_adds_a_fault_to_a_known_one_is_no_news(void **state)
{
    (void)state;
    json_t *marks = kept(json_pack("[O]", mark_of(RULE_FENCED, MOVE_PASS_LEASE, false)));
    assert_true(witness_is_known(marks, mark_of(RULE_FENCED, MOVE_PASS_LEASE, true)));
    assert_false(witness_is_known(marks, mark_of(RULE_FENCED, MOVE_KILL, true)));
    assert_false(witness_is_known(marks, mark_of(RULE_RECOVERS, MOVE_PASS_LEASE, false)));
}

static struct explored ten_in_each(int levels, int levels_done)
{
    struct explored explored = {.extents[SEARCH_REDUCED].levels_done = levels_done};
    for (int level = 0; level < levels; level++)
        explored.extents[SEARCH_REDUCED].levels[level].followed = 10;
    return explored;
}

static void assert_described(struct explored explored, const char *wanted)
{
    char *words = explored_describe(&explored);
    assert_string_equal(words, wanted);
    free(words);
}

static void only_the_bound_that_was_completed_is_stated(void **state)
{
    (void)state;
    assert_described(ten_in_each(12, 12), "all 120 schedules with up to 2 faults and a switch");
    assert_described(ten_in_each(12, 11),
                     "all 110 schedules with up to 2 faults and a switch (with "
                     "a kill or restart, up to 2 faults), and 10 more");
    assert_described(ten_in_each(9, 9), "all 90 schedules with up to 2 faults (with a kill or "
                                        "restart, up to 1 fault and a switch)");
    assert_described(ten_in_each(6, 6),
                     "all 60 schedules with up to 1 fault and a switch (but no kill or restart)");
    assert_described(ten_in_each(1, 0), "10 schedules");
}

static void a_schedule_that_was_not_followed_is_not_among_those_that_passed(void **state)
{
    (void)state;
    struct explored explored = ten_in_each(8, 8);
    explored.extents[SEARCH_REDUCED].levels[5].unfollowed = 3;
    assert_described(explored,
                     "80 of the 83 schedules with up to 1 fault and a switch; 3 could not "
                     "be followed");
}

static void shards_add_up_to_the_least_of_their_bounds(void **state)
{
    (void)state;
    json_t *parts = kept(json_array());
    for (int done = 8; done <= 12; done += 4) {
        struct explored part = ten_in_each(done, done);
        json_t *result = kept(json_object());
        part.was_cut_short = done == 8;
        explored_put(&part, result);
        json_array_append(parts, json_object_get(result, "explored"));
    }
    assert_true(explored_merge(parts).was_cut_short);
    assert_described(explored_merge(parts),
                     "all 160 schedules with up to 1 fault and a switch, and 40 more");
}

/* The first plan has `count` branches of that kind, and each of them gets `report`. */
static json_t *conclude_with(enum deviation_kind kind, size_t count, const char *report)
{
    struct exploration *exploration = exploration_new((struct exploration_options){.faults = 1});
    struct branch each[8];
    for (size_t i = 0; i < count; i++)
        each[i] = (struct branch){{"db: SET", i + 1, .kind = kind}, .key = i + 1};
    json_t *root =
        json_pack("{so}", "branches", branches_to_json(&(struct branches){each, .count = count}));
    json_t *next = kept(root);
    for (json_t *batch; (batch = kept(exploration_take_batch(exploration, 1)));
         next = yaml(report)) {
        json_t *reports = kept(json_array());
        while (json_array_size(reports) < json_array_size(json_object_get(batch, "plans")))
            json_array_append(reports, next);
        exploration_finish_batch(exploration, batch, reports, &(struct remark){0}, 1);
    }
    assert_true(exploration_is_over(exploration));
    json_t *result = exploration_conclude(exploration, yaml("{id: explore, title: T, fix: F}"),
                                          &(struct remark){0});
    exploration_free(exploration);
    return kept(result);
}

#define MISSED "remark: {code: fault-missed, reason: A did not reach it}"

static void a_pass_needs_most_schedules_and_some_hold_to_have_been_followed(void **state)
{
    (void)state;
    assert_value_is(json_at(conclude_with(DEVIATION_FAIL, 1, MISSED), "/verdict"), "pass");
    assert_value_is(json_at(conclude_with(DEVIATION_FAIL, 2, MISSED), "/code"), "fault-missed");
    assert_value_is(json_at(conclude_with(DEVIATION_SWITCH, 1, MISSED), "/code"), "fault-missed");
    assert_value_is(json_at(conclude_with(DEVIATION_SWITCH, 8, "branches: []"), "/trials"), "9");
}

static void a_subject_that_keeps_hanging_ends_the_search(void **state)
{
    (void)state;
    json_t *result =
        conclude_with(DEVIATION_FAIL, 8, "{remark: {code: hang, reason: R}, is_doubt: true}");
    assert_value_is(json_at(result, "/code"), "hang");
    assert_value_is(json_at(result, "/explored/cut_short"), "true");
}

static void one_fault_that_many_schedules_show_is_one_finding(void **state)
{
    (void)state;
    json_t *result = conclude_with(
        DEVIATION_KILL, 8,
        "{mark: [1, '', 16], findings: [{rule: at-most-once, message: M, trials: 1}]}");
    assert_value_is(json_at(result, "/findings"), "[{rule: at-most-once, message: M, trials: 1}]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_schedule_shrinks_to_the_moves_that_it_needs),
        cmocka_unit_test(a_saved_file_reads_back_as_its_schedule),
        cmocka_unit_test(moves_amount_to_faults_and_switches),
        cmocka_unit_test(a_finding_that_only_adds_a_fault_to_a_known_one_is_no_news),
        cmocka_unit_test(only_the_bound_that_was_completed_is_stated),
        cmocka_unit_test(a_schedule_that_was_not_followed_is_not_among_those_that_passed),
        cmocka_unit_test(shards_add_up_to_the_least_of_their_bounds),
        cmocka_unit_test(a_pass_needs_most_schedules_and_some_hold_to_have_been_followed),
        cmocka_unit_test(a_subject_that_keeps_hanging_ends_the_search),
        cmocka_unit_test(one_fault_that_many_schedules_show_is_one_finding),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
