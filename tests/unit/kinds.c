#include "harness/base/json.h"
#include "harness/kinds/load.h"
#include "tests/support/typed_files.h"

#include <stdlib.h>

#define STORE "store: {run: ./adapter}\n"
#define OWN "scenarios: own.yaml\n"
#define PROSE "title: t\nwhy: w\nfix: f\n"

static struct error error;

/* NULL for no target. */
static json_t *load(const char *target_text)
{
    struct target *target = NULL;
    if (target_text) {
        typed_file("t.yaml", target_text);
        target = target_load("t.yaml", &error);
        assert_non_null(target);
    }
    json_t *scenarios = scenarios_load(target, &error);
    target_free(target);
    return scenarios;
}

static size_t count_loaded(const char *target, const char *member, const char *text)
{
    json_t *scenarios = load(target);
    assert_non_null(scenarios);
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(scenarios); i++)
        count += member_is(json_array_get(scenarios, i), member, text);
    json_decref(scenarios);
    return count;
}

static void a_target_gets_the_scenarios_of_its_kind(void **state)
{
    (void)state;
    assert_int_equal(count_loaded(STORE, "kind", "server"), 0);
    assert_int_equal(count_loaded(TYPED_TARGET, "kind", "store"), 0);
    assert_int_equal(count_loaded(STORE, "id", "control"), 1);
    assert_int_equal(count_loaded(TYPED_TARGET, "id", "control"), 1);
    assert_int_equal(count_loaded(NULL, "id", "store-claim"), 1);
    assert_int_equal(count_loaded(NULL, "id", "replay"), 1);

    typed_file("own.yaml", "kind: store\n" PROSE "steps: [{claim: A}]\n");
    assert_int_equal(count_loaded(STORE OWN, "id", "own"), 1);
    assert_int_equal(count_loaded(TYPED_TARGET OWN, "id", "own"), 0);
}

static void only_with_asks_for_a_setting(void **state)
{
    (void)state;
    typed_file("own.yaml", "only_with: /other_query\n" PROSE "steps: [{send: A}]\n");
    assert_int_equal(count_loaded(TYPED_TARGET OWN, "id", "own"), 0);
    assert_int_equal(count_loaded(TYPED_TARGET OWN "other_query: a=1\n", "id", "own"), 1);
}

static void only_keeps_control_and_what_it_matches(void **state)
{
    (void)state;
    assert_int_equal(count_loaded(STORE "only: store-stale-*\n", "kind", "store"), 3);
    assert_int_equal(count_loaded(TYPED_TARGET "only: [replay, burst]\n", "kind", "server"), 3);
    assert_int_equal(count_loaded(TYPED_TARGET "only: replay\n", "id", "control"), 1);
    assert_null(load(STORE "only: [store-claim, replay]\n"));
    assert_mentions(error.text, "t.yaml: only: `replay` matches no scenario");
}

static void assert_own_refused(const char *scenario, const char *message)
{
    typed_file("own.yaml", scenario);
    assert_null(load(STORE OWN));
    assert_mentions(error.text, message);
}

static void a_wrong_or_forgotten_kind_is_refused(void **state)
{
    (void)state;
    assert_own_refused("kind: shop\n" PROSE, "kind: expected one of server, store");
    assert_own_refused(PROSE "steps: [{claim: A}]\n", "unknown setting 'claim'");
}

static void store_steps_that_cannot_be_played_are_refused(void **state)
{
    (void)state;
    static const char *const mistakes[][2] = {
        {"{key: K}", "a step needs one of claim"},
        {"{sweep: A, key: K}", "`key` does not go with `sweep`"},
        {"{claim: A, expect: lost, rule: fenced}", "`claim` answers one of"},
        {"{claim: A, expect: done}", "`expect` needs `rule`"},
        {"{look_up: A}", "`look_up` needs `expect`"},
        {"{clock: 5s, less: 1ms}", "`less` goes with"},
        {"{claim: A}, {release: B}", "B has no token"},
        {"{claim: A, from: B}", "no earlier step has B record"},
        {"{commit: A}", "`commit` needs a `begin`"},
        {"{begin: A}, {purge: B}, {commit: A}", "only A may act"},
        {"{begin: A}", "never ended"},
    };
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        char *scenario = text_format("kind: store\n" PROSE "steps: [%s]\n", mistakes[i][0]);
        assert_own_refused(scenario, mistakes[i][1]);
        free(scenario);
    }
}

static void a_store_target_has_its_own_settings(void **state)
{
    (void)state;
    assert_target_refused(STORE TYPED_WRITE, "unknown setting 'write'");
    assert_target_refused("store: {run: 'a {{port}}'}\n", "{{port}}");
    assert_target_gives(STORE, "/shares_store", "true");
    assert_target_gives("store: {run: 'a {{dir}}'}\n", "/shares_store", "false");
    assert_target_gives("services: {db: {run: b}}\nstore: {run: a, env: {P: '{{db.port}}'}}\n",
                        "/shares_store", "false");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_target_gets_the_scenarios_of_its_kind),
        cmocka_unit_test(only_with_asks_for_a_setting),
        cmocka_unit_test(only_keeps_control_and_what_it_matches),
        cmocka_unit_test(a_wrong_or_forgotten_kind_is_refused),
        cmocka_unit_test(store_steps_that_cannot_be_played_are_refused),
        cmocka_unit_test(a_store_target_has_its_own_settings),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
