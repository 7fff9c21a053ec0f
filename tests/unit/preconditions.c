/* What a case asks of the target and of the discoveries. */
#include "harness/interpreter/preconditions.h"
#include "harness/base/memory.h"
#include "harness/discovery/discovery.h"
#include "tests/support/compiled.h"
#include "tests/support/values.h"

#include <string.h>

#define DISCOVERY(name) (1U << DISCOVER_##name)
#define APPLIES NULL
#define NO_PTRACE "unsupervised: {code: no-ptrace, reason: no ptrace}"
#define ATTACHED "unsupervised: {code: attached, reason: attached}"
#define CLAIM_UNSEEN "{surveyed: true, claim_unseen: {code: lone-instance, reason: lone}}"

/* A target that is supervised and writes a marker as text in JSON, unless a row says otherwise. */
static const struct {
    const char *block, *settings, *facts, *obstacle;
} cases[] = {
    {"steps: [{send: A, hold: [any]}]", "{}", "{}", APPLIES},
    {"steps: [{send: A, hold: [any]}]", "{}", NO_PTRACE, "ptrace"},
    {"steps: [{send: A, kill: [any]}]", "server: {url: http://a}", ATTACHED, "attached"},
    {"steps: [outage: start]", "{}", NO_PTRACE, "ptrace"},
    {"for_each: destinations", "{}", NO_PTRACE, "ptrace"},
    {"steps: [{send: A, hold: [any]}, call: purge]", "{}", NO_PTRACE, "needs `purge`"},
    {"steps: [restart: all]", "{}", NO_PTRACE, APPLIES},
    {"steps: [send: A]", "server: {url: http://a}", ATTACHED, APPLIES},
    {"steps: [restart: all]", "server: {url: http://a}", ATTACHED, "attached"},
    {"steps: [{send: A, hold: [anchor]}]", "{}", CLAIM_UNSEEN, "lone"},
    {"steps: [restart: all]", "{}", "forgets: true", "loses its data"},
    {"steps: [restart: previous]", "{}", "{}", "needs `server.previous`"},
    {"steps: [restart: power]", "{}", "supervised: true", "syncs no file"},
    {"steps: [restart: power]", "{}", "{supervised: true, syncs: true}", APPLIES},
    {"steps: [restart: power]", "{}", "{supervised: true, syncs_outside: true}", "outside"},
    {"steps: [restart: power]", "{}", NO_PTRACE, "ptrace"},
    {"steps: [lag: begins]", "{}", "supervised: true", "no service has connected"},
    {"steps: [crowd: promised]", "{}", "shares_store: true", "needs `crowd`"},
    {"steps: [crowd: promised]", "crowd: 5", "shares_store: true", APPLIES},
    {"for_each: workers", "{}", NO_PTRACE, "leaves no job"},
    {"for_each: workers", "workers: {w: {}}", NO_PTRACE, "ptrace"},
    {"for_each: workers", "{}", "doers: [w]", APPLIES},
    {"steps: [{send: A, kill: [any]}]", "{}", "forgets: true", "loses its data"},
    {"steps: [{send: A, hold: [any]}]", "{}", "forgets: true", APPLIES},
    {"steps: [{send: A, route: other}]", "{}", "{}", "needs `other`"},
    {"steps: [{send: A, route: other}]", "other: {}", "{}", APPLIES},
    {"steps: [{send: A, route: each}]", "{}", "{}", APPLIES},
    {"steps: [{send: A, key: {length: promised}}]", "{}", "{}", "needs `longest_key`"},
    {"steps: [editor: E]", "{}", "{}", "needs `editors`"},
    {"steps: [time_out: A]", "{}", "{}", "needs `editors`"},
    {"steps: [provider: drops]", "{}", "{}", "needs `provider`"},
    {"steps: [{send: A, reads: hint}]", "{}", "{}", "needs `hint`"},
    {"steps: [call: purge]", "{}", "{}", "needs `purge`"},
    {"steps: [{send: A, carrier: other}]", "{}", "{}", "needs `other_key`"},
    {"steps: [{send: A, request: B}]", "{}", "{}", APPLIES},
    {"steps: [{send: A, request: B}]", "write: {}", "{}", "needs {{marker}}"},
    {"steps: [{send: A, request: B, key: L}]", "write: {}", "{}", APPLIES},
    {"steps: [{send: A, request: B}]", "write: {json: '{{op.uuid}}'}", "{}", APPLIES},
    {"steps: [{send: A, key: {after_nul: x}}]", "{server: {url: https://a}, key: {header: K}}",
     "{}", "a NUL"},
    {"steps: [{send: A, key: {after_nul: x}}]", "{server: {url: http://a}, key: {header: K}}", "{}",
     APPLIES},
    {"steps: [{send: A, key: {after_nul: x}}]", "{server: {url: https://a}, key: {json: /k}}", "{}",
     APPLIES},
    {"steps: [send: A]", "{server: {url: https://a}, key: {header: K}}", "{}", APPLIES},
    {"steps: [{send: A, padding: 9}]", "{}", "{}", APPLIES},
    {"steps: [{send: A, padding: 9}]", "marker: {type: integer}", "{}", "free text"},
    {"steps: [{send: A, padding: 9}]", "write: {}", "{}", "free text"},
    {"steps: [{send: A, style: spaced}, {send: B, style: reordered}]", "{}", "{}", APPLIES},
    {"steps: [{send: A, style: spaced}]", "write: {form: {}}", "{}", "a JSON body"},
    {"steps: [{send: A, style: reordered}]", "write: {form: {}}", "{}", APPLIES},
    {"steps: [{send: A, style: reordered}]", "write: {}", "{}", "a JSON body"},
    {"steps: [{send: A, hold: [anchor]}]", "{}", "{}", APPLIES},
    {"steps: [{send: A, hold: [anchor]}]", "{}", "surveyed: true", "no claim to take over"},
    {"steps: [{send: A, hold: [any]}]", "{}", "surveyed: true", APPLIES},
    {"steps: [{send: A, hold: [taken-over]}]", "{}", "{}", APPLIES},
    {"steps: [{send: A, hold: [taken-over]}]", "{}",
     "takeover.no_point: {code: no-window, reason: cannot be held}", "cannot be held"},
    {"steps: [{send: A, hold: [taken-over]}]", "{}", "takeover.point: 1", APPLIES},
    {"steps: [{call: purge, when: {fenced: true}}]", "{}", "{}", APPLIES},
    {"when: {fenced: true}", "{}", "{}", "needs `fenced: true`"},
    {"unless: {lease: none}", "lease: none", "{}", "does not apply under `lease: none`"},
    {"needs: [other-effects]", "other: {}", "{}", "its own `effects`"},
    {"needs: [destinations]", "{}", "{}", "no store over a socket"},
    {"needs: [destinations]", "{}", "path: {steps: [{kind: send, object: db}]}", APPLIES},
    {"needs: [sync]", "{}", "path: {steps: [kind: write]}", "syncs no file"},
    {"needs: [sync]", "{}", "path: {steps: [kind: fsync]}", APPLIES},
    {"needs: [sync]", "{}", NO_PTRACE, "ptrace"},
    {"needs: [unseen-claim]", "lease: 5s", "{clock_can_stand: true, surveyed: true}", APPLIES},
    {"needs: [unseen-claim]", "{}", "clock_can_stand: true", "promises no lease"},
    {"needs: [unseen-claim]", "lease: none", "clock_can_stand: true", "promises no lease"},
    {"needs: [unseen-claim]", "lease: 5s", "{}", "real time"},
    {"needs: [unseen-claim]", "lease: 5s", "{clock_can_stand: true, foreign: db}", "real time"},
    {"needs: [unseen-claim]", "lease: 5s", NO_PTRACE, "ptrace"},
    {"needs: [unseen-claim]", "lease: 5s",
     "{clock_can_stand: true, surveyed: true, path: {steps: [phase: claimed]}}", "has been seen"},

    {"steps: [{send: A, tenant: rotated}]", "{}", "{}", "needs `rotated`"},
    {"steps: [{send: A, prefix: x}]", "marker: {type: integer}", "{}", "free text"},
    {"for_each: tenants", "{}", "{}", "needs `tenants`"},
    {"steps: [{send: A, hold: [taken-over]}]", "{}",
     "takeover.none: {code: other-design, reason: it waits}", "it waits"},
    {"needs: [takeover]", "{}", "{}", APPLIES},
    {"steps: [send: A]", "lease: none", "takeover.none: {code: other-design, reason: it waits}",
     APPLIES},
    {"steps: [send: A]", "{}",
     "{surveyed: true, forgets: true, takeover.no_point: {code: no-window}}", APPLIES},
    {"needs: [other-effects]", "other: {effects: {}}", "{}", APPLIES},
    {"for_each: shapes", "shapes: {big: {}}", "{}", APPLIES},
    {"steps: [{send: A, hold: [anchor]}]", "{}",
     "{surveyed: true, path: {steps: [phase: claimed]}}", APPLIES},
    {"steps: [{send: A, request: B, key: {ending: x}}]", "write: {}", "{}", APPLIES},
    {"steps: [send: A]", "{write: {}, marker: {type: integer}}", "{}", APPLIES},
    {"needs: [takeover]", "lease: none", "{}", "ever taken over"},
    {"needs: [takeover]", "{}", "takeover.none: {code: other-design, reason: it waits}",
     "it waits"},
    {"for_each: destinations", "{}", "{}", "no store over a socket"},
    {"for_each: shapes", "{}", "{}", "needs `shapes`"},
};

static json_t *overlaid(const char *usual, const char *changes)
{
    json_t *value = yaml(usual);
    json_object_update(value, yaml(changes));
    return value;
}

static void a_case_applies_only_where_it_can_show_something(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct remark obstacle = {0};
        const json_t *settings =
            overlaid("{write: {json: '{{marker}}'}, marker: {type: text}}", cases[i].settings);
        bool applies = case_applies(settings, facts_of(cases[i].facts),
                                    case_of(settings, cases[i].block), &obstacle);
        const char *expected = cases[i].obstacle;
        if (applies != !expected || (expected && !strstr(obstacle.reason.text, expected)))
            fail_msg("%s, with %s and %s: %s", cases[i].block, cases[i].settings, cases[i].facts,
                     applies ? "it applies" : obstacle.reason.text);
    }
}

static const char *advice_on(const char *block)
{
    struct remark obstacle = {.advice = "left from another case"};
    const json_t *settings = yaml("expires: false");
    assert_false(case_applies(settings, facts_of("{}"), case_of(settings, block), &obstacle));
    return kept_text(text_copy(*obstacle.advice ? obstacle.advice : "none"));
}

static void advice_is_given_where_a_setting_would_help(void **state)
{
    (void)state;
    assert_mentions(advice_on("when: {expires: true}"), "expires: true");
    assert_mentions(advice_on("needs: [other-effects]"), "other: ");
    assert_string_equal(advice_on("unless: {expires: false}"), "none");
    assert_string_equal(advice_on("needs: [destinations]"), "none");
}

static enum code code_of(const char *block, const char *settings, const char *facts)
{
    struct remark obstacle = {0};
    case_applies(yaml(settings), facts_of(facts), case_of(yaml(settings), block), &obstacle);
    return obstacle.code;
}

static void each_obstacle_has_its_code(void **state)
{
    (void)state;
    assert_int_equal(code_of("when: {fenced: true}", "{}", "{}"), CODE_NEEDS_SETTING);
    assert_int_equal(code_of("steps: [call: purge]", "{}", "{}"), CODE_NEEDS_SETTING);
    assert_int_equal(code_of("steps: [{send: A, request: B}]", "{}", "{}"), CODE_NEEDS_SETTING);
    assert_int_equal(code_of("needs: [other-effects]", "{}", "{}"), CODE_NEEDS_SETTING);
    assert_int_equal(code_of("unless: {lease: none}", "lease: none", "{}"), CODE_RULED_OUT);
    assert_int_equal(code_of("needs: [takeover]", "lease: none", "{}"), CODE_RULED_OUT);
    assert_int_equal(code_of("steps: [{send: A, padding: 9}]", "{}", "{}"), CODE_RULED_OUT);
    assert_int_equal(code_of("steps: [{send: A, style: spaced}]", "{}", "{}"), CODE_RULED_OUT);
    assert_int_equal(code_of("steps: [{send: A, key: {after_nul: x}}]",
                             "{server: {url: https://a}, key: {header: K}}", "{}"),
                     CODE_RULED_OUT);
    assert_int_equal(code_of("steps: [restart: all]", "{}", "forgets: true"), CODE_IN_MEMORY);
    assert_int_equal(code_of("needs: [sync]", "{}", "{}"), CODE_NO_WINDOW);
}

static unsigned discoveries_of(const char *block)
{
    return case_discoveries(case_of(NULL, block));
}

static bool moves_clock(const char *scenario)
{
    struct script script = script_compile(NULL, yaml(scenario));
    bool moves = script_moves_clock(&script);
    script_release(&script);
    return moves;
}

static void each_action_asks_for_the_discoveries_that_it_rests_on(void **state)
{
    (void)state;
    assert_int_equal(discoveries_of("steps: [send: A, {clock: 1s, when: {fenced: true}}]"), 0);
    assert_int_equal(discoveries_of("steps: [{send: A, kill: [any]}]"), DISCOVERY(PHASES));
    assert_int_equal(discoveries_of("steps: [clock: 1s]"), DISCOVERY(RETENTION));
    assert_int_equal(discoveries_of("steps: [clock: past-lease]"),
                     DISCOVERY(RETENTION) | DISCOVERY(LEASE));
    assert_int_equal(discoveries_of("steps: [{pin: x, after: lease}]"), DISCOVERY(LEASE));
    assert_int_equal(discoveries_of("needs: [takeover]"), DISCOVERY(TAKEOVER));
    assert_int_equal(discoveries_of("steps: [{send: A, hold: [taken-over]}]"),
                     DISCOVERY(PHASES) | DISCOVERY(TAKEOVER));
    assert_false(moves_clock("cases: [steps: [send: A]]"));
    assert_true(moves_clock("cases: [steps: [send: A], steps: [clock: 1s]]"));
}

static void assert_range(const char *block, const char *settings, const char *range)
{
    const struct facts *facts =
        facts_of("path: {steps: [{kind: send, object: db}, {kind: write, object: file}, "
                 "{kind: send, object: db}, {kind: send, object: cache}]}");
    assert_value_is(kept(case_range(yaml(settings), facts, case_of(NULL, block))), range);
}

static void a_case_ranges_over_what_the_target_has(void **state)
{
    (void)state;
    const char *both = "{tenants: [a, b], write: ['{{tenant}}'], shapes: {big: {}}}";
    assert_range("{}", both, "[null]");
    assert_range("for_each: tenants", both, "[2]");
    assert_range("for_each: destinations", "{}", "[db, cache]");
    assert_range("for_each: tenants", "{tenants: [a, b, c], write: ['{{tenant}}']}", "[2, 3]");
    assert_range("for_each: tenants", "{tenants: [a, b, c], write: []}", "[]");
}

static void the_sweeping_action_is_the_first_with_many_points(void **state)
{
    (void)state;
    const char *block = "steps: [send: A, {send: B, hold: [anchor]}, "
                        "{send: C, kill: [any], when: {fenced: true}}]";
    assert_null(case_sweeping_action(case_of(NULL, block)));
    assert_null(case_sweeping_action(case_of(NULL, "steps: [{send: A, hold: [taken-over]}]")));
    assert_string_equal(case_sweeping_action(case_of(yaml("fenced: true"), block))->name, "C");
}

static void a_line_compiles_to_what_it_says(void **state)
{
    (void)state;
    struct action action =
        action_compile(yaml("{send: A, route: each, tenant: each, style: traced, on: same, counts: "
                            "[waits], key: {length: 9, ending: x}}"));
    assert_true(action.each_route && action.each_tenant && action.sends.same_instance &&
                action.sends.may_wait);
    assert_false(action.sends.route || action.sends.anonymous || action.sends.is_rotated ||
                 action.begins);
    assert_int_equal(action.sends.style, STYLE_TRACED);
    assert_int_equal(action.sends.key_shape.size, KEY_OF_LENGTH);
    assert_int_equal(action.sends.key_shape.length, 9);
    assert_int_equal(action_compile(yaml("{send: A, key: {ending: x}}")).sends.key_shape.size,
                     KEY_WITH_ENDING);
    assert_int_equal(action_compile(yaml("{send: A, key: {length: longest}}")).sends.key_shape.size,
                     KEY_LONGEST);
    assert_int_equal(action_compile(yaml("{send: A, key: L}")).sends.key_shape.size, KEY_UNSHAPED);
    assert_true(action_compile(yaml("{send: A, tenant: none}")).sends.anonymous);
    assert_false(action_compile(yaml("send: A")).sends.may_wait);
    assert_int_equal(action_compile(yaml("clock: 2s")).number, 2000);
    assert_int_equal(action_compile(yaml("pin: 3s")).number, 3000);
    assert_int_equal(action_compile(yaml("call: 3s")).number, 0);
    assert_int_equal(action_compile(yaml("burst: 8")).number, 8);
    assert_int_equal(action_compile(yaml("clock: year-end")).clock, CLOCK_YEAR_END);
    assert_int_equal(action_compile(yaml("{editor: E, does: disconnect}")).does,
                     EDITOR_DISCONNECTS);
    assert_true(action_compile(yaml("outage: begins")).begins);
}

static void only_kills_and_holds_stop_a_request(void **state)
{
    (void)state;
    assert_true(case_stops_requests(case_of(NULL, "steps: [send: A, {send: B, hold: [any]}]")));
    assert_true(case_stops_requests(case_of(NULL, "steps: [{send: A, kill: [anchor]}]")));
    assert_false(case_stops_requests(case_of(NULL, "steps: [{send: A, fail: [any]}]")));
    assert_false(case_stops_requests(case_of(NULL, "steps: [send: A]")));
    assert_int_equal(case_of(NULL, "{}")->rounds, 1);
    assert_int_equal(discoveries_of("steps: [{send: A, throughout: lease}]"), DISCOVERY(LEASE));
    assert_range("for_each: shapes", "shapes: {big: {}}", "[shape big]");
}

static void whatever_stays_inside_a_lease_needs_its_length_and_the_clock(void **state)
{
    (void)state;
    assert_int_equal(discoveries_of("steps: [clock: inside-lease]"),
                     DISCOVERY(RETENTION) | DISCOVERY(LEASE));
    assert_true(moves_clock("cases: [steps: [{send: A, throughout: lease}]]"));
}

static void unless_rules_out_only_the_setting_that_it_names(void **state)
{
    (void)state;
    assert_false(case_of(yaml("lease: 5s"), "unless: {lease: none}")->is_ruled_out);
    assert_true(case_of(yaml("lease: none"), "unless: {lease: none}")->is_ruled_out);
}

static void a_request_may_wait_if_that_is_expected_of_it(void **state)
{
    (void)state;
    assert_true(action_compile(yaml("{send: A, expect: [waits]}")).sends.may_wait);
    assert_false(action_compile(yaml("{send: A, expect: [runs]}")).sends.may_wait);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_case_applies_only_where_it_can_show_something),
        cmocka_unit_test(each_obstacle_has_its_code),
        cmocka_unit_test(advice_is_given_where_a_setting_would_help),
        cmocka_unit_test(each_action_asks_for_the_discoveries_that_it_rests_on),
        cmocka_unit_test(a_case_ranges_over_what_the_target_has),
        cmocka_unit_test(the_sweeping_action_is_the_first_with_many_points),
        cmocka_unit_test(a_line_compiles_to_what_it_says),
        cmocka_unit_test(only_kills_and_holds_stop_a_request),
        cmocka_unit_test(whatever_stays_inside_a_lease_needs_its_length_and_the_clock),
        cmocka_unit_test(unless_rules_out_only_the_setting_that_it_names),
        cmocka_unit_test(a_request_may_wait_if_that_is_expected_of_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
