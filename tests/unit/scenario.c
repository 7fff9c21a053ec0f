/* Scenario files and their steps. */
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/kinds/load.h"
#include "tests/support/values.h"

#include <sys/stat.h>

#define HEAD "title: T\nwhy: W\nfix: F\n"
#define STEPS HEAD "steps:\n"

static struct error error;

static json_t *load(const char *paths)
{
    typed_file("t.yaml", TYPED_TARGET);
    struct target *target = must(target_load("t.yaml", &error));
    json_object_set(target->settings, "scenarios", yaml(paths));
    json_t *scenarios = kept(scenarios_load(target, &error));
    target_free(target);
    return scenarios;
}

static json_t *last_of(const json_t *scenarios)
{
    if (!scenarios)
        fail_msg("%s", error.text);
    return json_array_get(scenarios, json_array_size(scenarios) - 1);
}

static void assert_refused(const char *text, const char *message)
{
    typed_file("s.yaml", text);
    if (load("[./s.yaml]"))
        fail_msg("loaded, where \"%s\" was expected:\n%s", message, text);
    assert_mentions(error.text, message);
}

static void control_comes_first_and_blockers_before_what_they_block(void **state)
{
    (void)state;
    const json_t *scenarios = load("[]");
    json_t *seen = kept(json_array());
    size_t i, j;
    json_t *scenario, *blocker;
    assert_value_is(json_at(scenarios, "/0/id"), "control");
    json_array_foreach (scenarios, i, scenario) {
        json_array_foreach (json_object_get(scenario, "after"), j, blocker)
            assert_true(json_has_text(seen, json_string_value(blocker)));
        json_array_append(seen, json_object_get(scenario, "id"));
    }
    assert_true(json_has_text(seen, "expiry-race"));
}

static void steps_are_put_in_one_form(void **state)
{
    (void)state;
    typed_file("mine.yaml", HEAD "after: replay\norder: 1\nrounds: 2\nsteps:\n"
                                 "  - {send: A, hold: claimed}\n"
                                 "  - {release: A, expect: [runs, refused], rule: fenced}");
    const json_t *mine = last_of(load("[./mine.yaml]"));
    assert_value_is(json_at(mine, "/id"), "mine");
    assert_value_is(json_at(mine, "/group"), "own");
    assert_value_is(json_at(mine, "/after"), "[replay]");
    assert_value_is(json_at(mine, "/cases"),
                    "[{rounds: 2, needs: [], steps: [{send: A, hold: [claimed], line: 8}, "
                    "{release: A, expect: [runs, refused], rule: fenced, line: 9}]}]");
}

static void a_folder_gives_its_yaml_files_by_name(void **state)
{
    (void)state;
    assert_int_equal(mkdir("ours", 0700), 0);
    typed_file("ours/notes.txt", "not a scenario");
    assert_null(load("[./ours]"));
    assert_mentions(error.text, "holds no .yaml file");
    typed_file("ours/b.yml", STEPS "  - send: A");
    typed_file("ours/a.yaml", STEPS "  - send: A");
    assert_int_equal(json_array_size(load("[./ours]")), json_array_size(load("[]")) + 2);
    assert_value_is(json_at(last_of(load("[./ours]")), "/id"), "b");
}

static void an_id_is_a_plain_name_used_once(void **state)
{
    (void)state;
    typed_file("replay.yaml", STEPS "  - send: A");
    assert_null(load("[./replay.yaml]"));
    assert_mentions(error.text, "already a scenario named replay");
    typed_file("crowd.yaml", STEPS "  - send: A");
    const json_t *scenarios = load("[./crowd.yaml]");
    assert_value_is(json_at(json_find_where(scenarios, "id", "crowd"), "/group"), "own");
    typed_file("a,b.yaml", STEPS "  - send: A");
    assert_null(load("['./a,b.yaml']"));
    assert_mentions(error.text, "only letters, digits");
}

static void a_scenario_has_steps_or_cases(void **state)
{
    (void)state;
    assert_refused(HEAD, "needs `steps` or `cases`");
    assert_refused("title: T\nsteps: [send: A]", "why");
    assert_refused(HEAD "steps: [send: A]\ncases: [steps: [send: A]]", "cannot both be set");
    assert_refused(HEAD "rounds: 2\ncases: [steps: [send: A]]", "`rounds` belongs in each case");
}

static void a_step_has_one_verb_and_its_own_options(void **state)
{
    (void)state;
    assert_refused(STEPS "  - {key: K}", "s.yaml:5:5: a step needs one of send,");
    assert_refused(STEPS "  - {send: A, clock: 1h}", "`clock` does not go with `send`");
    assert_refused(STEPS "  - {burst: 2, hold: any}", "`hold` does not go with `burst`");
    assert_refused(STEPS "  - {send: A, expect: replays, rule: fenced}", "'replay'");
    assert_refused(STEPS "  - {send: A, expect: replay}", "`expect` needs `rule`");
    assert_refused(STEPS "  - {send: A, says: x}", "`says` needs `rule`");
    assert_refused(STEPS "  - {call: purge, says: x, rule: fenced}", "the target's own `calls`");
    assert_refused(STEPS "  - {answer: A}", "no earlier step sends A");
    assert_refused(STEPS "  - {send: A, counts: refused}", "`counts` needs `because`");
}

static void steps_must_tell_a_possible_story(void **state)
{
    (void)state;
    assert_refused(STEPS "  - {release: A}", "s.yaml:5:15: no earlier step sends A");
    assert_refused(STEPS "  - {send: A}\n  - {release: A}", "s.yaml:6:15: A is not held");
    assert_refused(STEPS "  - {send: A, kill: any, expect: runs, rule: fenced}",
                   "judged by the steps after it");
    assert_refused(STEPS "  - {send: A, hold: any}\n  - {send: B, kill: any}",
                   "only one step of a case can try many points");
    assert_refused(STEPS "  - {send: A, tenant: each}", "needs `for_each: tenants`");
    assert_refused(STEPS "  - {outage: begins}", "needs `for_each: destinations`");
}

static void a_turn_ends_in_one_way(void **state)
{
    (void)state;
    assert_refused(STEPS "  - {send: A, nth: 2}", "`nth` needs `until`");
    assert_refused(STEPS "  - {send: A, until: any, nth: 2}", "`nth` needs the name of a step");
    assert_refused(STEPS "  - {send: A, until: any, kill: any}", "`kill` does not go with `until`");
    assert_refused(STEPS "  - {send: A, until: the answer, expect: runs, rule: fenced}",
                   "a request that is held is judged by the steps after it");
    assert_refused(STEPS "  - {send: A}\n  - {crash: A}", "A is not held");
    assert_refused(STEPS "  - {fail_step: A}", "no earlier step sends A");
    assert_refused(STEPS "  - {send: A}\n  - {terminate: A}", "A is not held");
    assert_refused(STEPS "  - {send: A, kill: job}", "needs `for_each: workers`");
    assert_refused(STEPS "  - {restart: service}", "needs `for_each: services`");
    assert_refused(STEPS "  - {send: A, field: one}", "needs `for_each: fields`");
    assert_refused(STEPS "  - {send: A, kill: any, slowly: true}", "`slowly` needs `hold`");
    assert_refused(STEPS "  - {send: A, given: alike, because: b}", "`alike` needs `like`");
}

static void a_search_has_no_other_step(void **state)
{
    (void)state;
    assert_refused(STEPS "  - {send: A}\n  - {explore: 1}", "must be the only step");
    assert_refused(HEAD "cases:\n  - steps: [{explore: 1}]", "must be the only step");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_comes_first_and_blockers_before_what_they_block),
        cmocka_unit_test(steps_are_put_in_one_form),
        cmocka_unit_test(a_folder_gives_its_yaml_files_by_name),
        cmocka_unit_test(an_id_is_a_plain_name_used_once),
        cmocka_unit_test(a_scenario_has_steps_or_cases),
        cmocka_unit_test(a_step_has_one_verb_and_its_own_options),
        cmocka_unit_test(steps_must_tell_a_possible_story),
        cmocka_unit_test(a_turn_ends_in_one_way),
        cmocka_unit_test(a_search_has_no_other_step),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
