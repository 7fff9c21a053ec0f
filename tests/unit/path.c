/* Paths, and the points on them at which faults are tried. */
#include "harness/faults/path.h"
#include "harness/base/json.h"
#include "harness/engine/points.h"
#include "tests/support/values.h"

#include <stdlib.h>
#include <string.h>

/* Each step is "KIND OBJECT", followed by a "+" for each lock that is held before it. */
static json_t *trace_of(const char *steps)
{
    json_t *trace = kept(json_array());
    char *copy = text_copy(steps);
    for (char *rest = copy, *step; (step = strsep(&rest, ","));) {
        step += strspn(step, " ");
        const char *kind = strsep(&step, " ");
        size_t length = strcspn(step, "+");
        json_array_append_new(trace, json_pack("{ssss%sssi}", "kind", kind, "object", step, length,
                                               "detail", "", "locks", (int)strlen(step + length)));
    }
    free(copy);
    return trace;
}

static json_t *path_between(const char *one, const char *other)
{
    return kept(path_from_traces(kept(json_pack("[OO]", trace_of(one), trace_of(other)))));
}

static json_t *path_of(const char *steps)
{
    return path_between(steps, steps);
}

static const char *spelled(const json_t *path)
{
    struct buffer text = {0};
    size_t i;
    json_t *step;
    json_array_foreach (path, i, step)
        buffer_printf(&text, "%s%s %s%s", i ? ", " : "", member_text(step, "kind"),
                      member_text(step, "object"), member_flag(step, "locked") ? "+" : "");
    return kept_text(buffer_take(&text));
}

/* A digit for each step that the request takes: how much of the path it has then passed. */
static const char *progress(const char *path, const char *request, bool loosely)
{
    struct buffer digits = {0};
    const json_t *steps = trace_of(request);
    size_t passed = 0;
    for (size_t i = 0; i < json_array_size(steps); i++) {
        passed = path_advance(path_of(path), passed, json_array_get(steps, i), loosely);
        buffer_printf(&digits, "%zu", passed);
    }
    return kept_text(buffer_take(&digits));
}

/* An "x" for each step that is such a point, and a "." for the others. */
static const char *marks(const char *steps, bool (*is_point)(const json_t *, size_t))
{
    struct buffer text = {0};
    const json_t *path = path_of(steps);
    for (size_t i = 0; i < json_array_size(path); i++)
        buffer_add(&text, is_point(path, i) ? "x" : ".", 1);
    return kept_text(buffer_take(&text));
}

static void a_path_is_what_every_request_does(void **state)
{
    (void)state;
    assert_string_equal(spelled(path_between("send db, write beat, write log, write log, answer c",
                                             "send db, write log, fsync log, answer c")),
                        "send db, write log, answer c");
}

static void a_file_with_a_new_name_each_time_is_one_object(void **state)
{
    (void)state;
    const json_t *path = path_between("create k1, write log", "create k2, write log");
    assert_string_equal(spelled(path), "create *, write log");
    assert_int_equal(path_advance(path, 0, json_array_get(trace_of("create k3"), 0), false), 1);
    assert_int_equal(path_advance(path, 0, json_array_get(trace_of("create log"), 0), false), 0);
}

static void a_file_is_known_again_when_the_numbers_in_its_name_change(void **state)
{
    (void)state;
    const char *path = "write 000009.log, write keys-2027-01-01, answer c";
    assert_string_equal(progress(path, "write 00000A.log, write keys-2027-02-28", false), "12");
    assert_string_equal(progress(path, "write 000009.tmp, write keys-2027-02-28", false), "00");
}

static void one_of_a_few_files_is_still_the_same_step(void **state)
{
    (void)state;
    const json_t *traces =
        kept(json_pack("[OOO]", trace_of("write even, answer c"), trace_of("write odd, answer c"),
                       trace_of("write even, answer c")));
    assert_string_equal(spelled(kept(path_from_traces(traces))), "write *, answer c");
}

static void a_lock_that_is_always_held_does_not_count(void **state)
{
    (void)state;
    assert_string_equal(spelled(path_of("lock db+, write db++, answer c+")),
                        "lock db, write db+, answer c");
}

static void steps_off_the_path_change_nothing(void **state)
{
    (void)state;
    assert_string_equal(
        progress("send db, write log, answer c", "write beat, send db, answer c, write log", false),
        "0112");
}

static void a_transaction_may_write_more_or_fewer_pages(void **state)
{
    (void)state;
    const char *path = "lock db, write db+, write db+, unlock db+, lock db, write db+, answer c";
    assert_string_equal(
        progress(path, "lock db, write db+, write db+, write db+, unlock db+, lock db", false),
        "123345");
    assert_string_equal(progress(path, "lock db, write db+, unlock db+, lock db, write db+", false),
                        "12456");
}

static void only_a_loose_request_may_leave_any_step_out(void **state)
{
    (void)state;
    assert_string_equal(progress("send db, write log, answer c", "send db, answer c", false), "11");
    assert_string_equal(progress("send db, write log, answer c", "send db, answer c", true), "13");
}

static void kills_that_leave_the_same_state_are_merged(void **state)
{
    (void)state;
    assert_string_equal(
        marks("lock a, write a+, fsync a+, write b+, unlock a+, answer c", path_is_kill_point),
        "x.x.xx");
    assert_string_equal(marks("send db, write log, send db, answer c", path_is_kill_point), "xxxx");
    assert_string_equal(marks("send db, write a+, write a+, write a+, write a+, write a+, fsync a+",
                              path_is_kill_point),
                        "xx.x..x");
}

static void only_what_can_really_fail_is_failed(void **state)
{
    (void)state;
    const char *steps = "lock a, write a+, fsync a+, unlock a+, remove a, send db";
    assert_string_equal(marks(steps, path_is_failure_point), ".xx..x");
    assert_string_equal(marks(steps, path_is_loss_point), "..x..x");
}

static void a_step_is_named_relative_to_its_world(void **state)
{
    (void)state;
    struct step step = {.kind = STEP_WRITE, .object = "/world/data/notes"};
    assert_value_is(json_at(kept(step_to_json(&step, "/world")), "/name"), "write data/notes");
    assert_false(member_flag(kept(step_to_json(&step, "/world")), "outside"));
    assert_true(member_flag(kept(step_to_json(&step, "/elsewhere")), "outside"));
}

static void assert_points(const char *step, const char *expected, bool expected_fallback)
{
    static const char *const phases[] = {"unclaimed", "unclaimed", "claimed", "claimed",
                                         "claimed",   "written",   "written"};
    json_t *path = path_of("lock a, write a+, unlock a+, lock a, write a+, unlock a+, answer c");
    for (size_t i = 0; i < json_array_size(path); i++)
        json_object_set_new(json_array_get(path, i), "phase",
                            json_string(expected_fallback ? "unclaimed" : phases[i]));
    bool is_fallback;
    assert_value_is(kept(points_choose(path, yaml(step), &is_fallback)), expected);
    assert_int_equal(is_fallback, expected_fallback);
}

static void the_most_telling_points_come_first(void **state)
{
    (void)state;
    assert_points("kill: [any]", "[2, 5, 6, 0]", false);
    assert_points("hold: [any]", "[2, 5, 6, 0, 3, 1, 4]", false);
}

static void holds_are_never_merged(void **state)
{
    (void)state;
    assert_points("kill: [claimed]", "[2]", false);
    assert_points("hold: [claimed]", "[2, 3, 4]", false);
    assert_points("{hold: [claimed], unlocked: true}", "[3]", false);
}

static void otherwise_stands_in_for_a_phase_with_no_step(void **state)
{
    (void)state;
    assert_points("{hold: [claimed], otherwise: [unclaimed], unlocked: true}", "[6, 0, 3]", true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_is_what_every_request_does),
        cmocka_unit_test(a_file_with_a_new_name_each_time_is_one_object),
        cmocka_unit_test(a_file_is_known_again_when_the_numbers_in_its_name_change),
        cmocka_unit_test(one_of_a_few_files_is_still_the_same_step),
        cmocka_unit_test(a_lock_that_is_always_held_does_not_count),
        cmocka_unit_test(steps_off_the_path_change_nothing),
        cmocka_unit_test(a_transaction_may_write_more_or_fewer_pages),
        cmocka_unit_test(only_a_loose_request_may_leave_any_step_out),
        cmocka_unit_test(kills_that_leave_the_same_state_are_merged),
        cmocka_unit_test(only_what_can_really_fail_is_failed),
        cmocka_unit_test(a_step_is_named_relative_to_its_world),
        cmocka_unit_test(the_most_telling_points_come_first),
        cmocka_unit_test(holds_are_never_merged),
        cmocka_unit_test(otherwise_stands_in_for_a_phase_with_no_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
