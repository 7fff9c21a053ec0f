/*
 * What the dry run decides for a generated mutant: its tests, their order, the jobs it is spared,
 * and how long it may take.
 */
#include "mutants/ranking.h"
#include "harness/base/json.h"
#include "harness/scheduling/run_job.h"
#include "runner/mutate/dry_run.h"
#include "tests/support/values.h"

#define PASSES "{verdict: pass, trials: 1}"
#define UNMUTATED "{control: " PASSES ", a: " PASSES ", b: " PASSES ", c: " PASSES "}"

/* The mutant is on line 3, in a function that takes lines 1 to 4. */
static struct site site_on_line_3(void)
{
    static char text[] = "f()\n{\nx;\n}\n";
    static struct source_file source = {
        .name = "f.c", .path = "/f.c", .text = {.data = text, .size = sizeof text - 1}};
    static struct function function = {.start = 4, .end = 10};
    return (struct site){
        .source = &source, .function = &function, .statement_start = 6, .statement_end = 8};
}

/* `places` are those of f.c, each with the tests that run it. */
static void add_coverage(struct coverage *coverage, const char *places)
{
    coverage_merge(coverage, kept(json_pack("{s:O}", "/f.c", yaml(places))));
}

static void assert_order(const char *places, const char *unmutated, const char *named,
                         const char *expected)
{
    struct coverage coverage = {0};
    add_coverage(&coverage, places);
    struct mutant *hint = mutant_new(MUTANT_NAMED, "hint", "");
    json_array_extend(hint->killed_by, json_at(yaml(named), "/killed_by"));
    list_append(&hint->edits, edit_from_json(json_at(yaml(named), "/edits/0")));
    struct list hints = {0};
    list_append(&hints, hint);
    struct site site = site_on_line_3();
    struct evidence evidence = {
        .coverage = &coverage, .unmutated = yaml(unmutated), .named = &hints};
    assert_value_is(kept(ranking_choose(&evidence, &site)), expected);
    mutants_release(&hints);
    coverage_release(&coverage);
}

static void only_passing_tests_that_reach_the_statement_are_tried(void **state)
{
    (void)state;
    assert_order("{'2': [a, b, c], '3': [a, c]}", UNMUTATED, "{}", "[a, c]");
    assert_order("{'3': [a, b]}", "{a: {verdict: skip}, b: " PASSES "}", "{}", "[b]");
    assert_order("{'2': [a], '3': []}", UNMUTATED, "{}", "[]");
}

static void the_function_stands_in_for_a_statement_that_gcov_does_not_know(void **state)
{
    (void)state;
    assert_order("{'2': [b], '9': [a]}", UNMUTATED, "{}", "[b]");
}

static void what_control_reaches_meets_every_test(void **state)
{
    (void)state;
    assert_order("{'3': [control, c]}", UNMUTATED, "{}", "[control, c, a, b]");
}

static void the_cheap_and_the_likely_come_first(void **state)
{
    (void)state;
    assert_order("{'3': [a, b]}", "{a: {verdict: pass, trials: 1, landed: 1}, b: " PASSES "}", "{}",
                 "[b, a]");
    assert_order("{'3': [a, b, c], '4, branch 0': [b, c], '4, branch 1': [c]}", UNMUTATED, "{}",
                 "[c, b, a]");
    assert_order(
        "{'3': [a, b]}", UNMUTATED,
        "{killed_by: [b], edits: [{file: f.c, location: {start: {line: 2}, end: {line: 2}}}]}",
        "[b, a]");
    assert_order(
        "{'3': [a, b]}", UNMUTATED,
        "{killed_by: [b], edits: [{file: g.c, location: {start: {line: 2}, end: {line: 2}}}]}",
        "[a, b]");
}

static void a_crowd_comes_last_and_is_not_cheap(void **state)
{
    (void)state;
    struct coverage coverage = {0};
    add_coverage(&coverage, "{'3': [a, b, c], '4': [a]}");
    struct site site = site_on_line_3();
    struct evidence evidence = {.coverage = &coverage,
                                .unmutated = yaml(UNMUTATED),
                                .named = &(struct list){0},
                                .crowds = yaml("[a]")};
    json_t *ids = kept(ranking_choose(&evidence, &site));
    assert_value_is(ids, "[b, c, a]");
    ranking_keep_cheap(&evidence, ids);
    assert_value_is(ids, "[b, c]");
    coverage_release(&coverage);
}

static struct mutant *new_detected(const char *operator_name, const char *edit, const char *by)
{
    struct mutant *mutant = mutant_new(MUTANT_GENERATED, "earlier", "");
    mutant->operator_name = text_copy(operator_name);
    list_append(&mutant->edits, edit_from_json(yaml(edit)));
    json_array_append_new(mutant->detected_by, json_string(by));
    return mutant;
}

static void killers_of_neighbours_come_first_and_then_those_of_the_operator(void **state)
{
    (void)state;
    struct coverage coverage = {0};
    add_coverage(&coverage, "{'3': [a, b, c]}");
    struct list tried = {0};
    list_append(&tried, new_detected("logic", "{file: g.c}", "b"));
    list_append(
        &tried,
        new_detected("constant", "{file: f.c, location: {start: {line: 3}, end: {line: 3}}}", "c"));
    struct site site = site_on_line_3();
    site.mutant = &(struct mutant){.operator_name = "logic"};
    struct evidence evidence = {.coverage = &coverage,
                                .unmutated = yaml(UNMUTATED),
                                .named = &(struct list){0},
                                .tried = &tried};
    assert_value_is(kept(ranking_choose(&evidence, &site)), "[c, b, a]");
    mutants_release(&tried);
    coverage_release(&coverage);
}

static void the_coverage_of_several_worlds_adds_up(void **state)
{
    (void)state;
    struct coverage coverage = {0};
    add_coverage(&coverage, "{'3': [a], '4': []}");
    add_coverage(&coverage, "{'3': [b], '5': [b]}");
    assert_value_is(coverage.tests, "/f.c: {'3': [a, b], '4': [], '5': [b]}");
    coverage_release(&coverage);
}

static void assert_lends(const char *places, const char *expected)
{
    struct dry_run dry_run = {.replies = json_incref(yaml("{control: c, replay: r, study: s}"))};
    add_coverage(&dry_run.coverage, places);
    struct site site = site_on_line_3();
    assert_value_is(kept(dry_run_lend_replies(&dry_run, &site)), expected);
    dry_run_release(&dry_run);
}

static void replies_are_lent_up_to_the_first_job_that_reaches_the_mutant(void **state)
{
    (void)state;
    assert_lends("{'3': [later]}", "{control: c, replay: r, study: s}");
    assert_lends("{'3': [study]}", "{control: c, replay: r}");
    assert_lends("{'2': [control], '3': [replay]}", "{control: c}");
    assert_lends("{'3': [control]}", "{}");
    assert_lends("{}", "{}");
}

/* Or each mutant would meet the keys that the one before left in a shared store. */
static void each_borrower_has_a_salt_of_its_own(void **state)
{
    (void)state;
    const json_t *control = kept(json_pack("{s:{s:s}, s:{}}", "result", "id", "control", "facts"));
    const json_t *once = json_at(kept(executor_borrow_reply(control, 1)), "/facts/salt");
    assert_true(json_integer_value(once) != 0);
    assert_true(json_equal(once, json_at(kept(executor_borrow_reply(control, 1)), "/facts/salt")));
    assert_false(json_equal(once, json_at(kept(executor_borrow_reply(control, 2)), "/facts/salt")));

    json_object_set_new(json_object_get(control, "facts"), "salt", json_integer(7));
    assert_false(json_equal(once, json_at(kept(executor_borrow_reply(control, 1)), "/facts/salt")));
    assert_value_is(kept(executor_borrow_reply(yaml("facts: {path: []}"), 1)), "facts: {path: []}");
}

static void a_crowd_does_not_stretch_the_limit_by_all_of_its_length(void **state)
{
    (void)state;
    json_t *results = yaml("{control: {trials: 1, seconds: 0.25}, sweep: {trials: 8, seconds: 4},"
                           " skipped: {trials: 0, seconds: 9}, crowd: {trials: 1, seconds: 3}}");
    assert_float_equal(dry_run_slowest_s(results, yaml("[crowd]")), 0.5, 1e-9);
    assert_float_equal(dry_run_slowest_s(results, yaml("[]")), 3, 1e-9);
    json_put_at(results, "/crowd/seconds", json_integer(20));
    assert_float_equal(dry_run_slowest_s(results, yaml("[crowd]")), 2, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_passing_tests_that_reach_the_statement_are_tried),
        cmocka_unit_test(the_function_stands_in_for_a_statement_that_gcov_does_not_know),
        cmocka_unit_test(what_control_reaches_meets_every_test),
        cmocka_unit_test(the_cheap_and_the_likely_come_first),
        cmocka_unit_test(a_crowd_comes_last_and_is_not_cheap),
        cmocka_unit_test(killers_of_neighbours_come_first_and_then_those_of_the_operator),
        cmocka_unit_test(the_coverage_of_several_worlds_adds_up),
        cmocka_unit_test(replies_are_lent_up_to_the_first_job_that_reaches_the_mutant),
        cmocka_unit_test(each_borrower_has_a_salt_of_its_own),
        cmocka_unit_test(a_crowd_does_not_stretch_the_limit_by_all_of_its_length),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
