/* From the findings of a result to its causes. */
#include "harness/diagnosis/diagnosis.h"

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/diagnosis/catalogue.h"
#include "runner/check/threshold.h"
#include "tests/support/typed_files.h"
#include "tests/support/values.h"

#include <stdlib.h>

#define TWICE(evidence) "{rule: at-most-once, evidence: {symptom: [applied-twice], " evidence "}"
#define AFTER_KILL TWICE("after: [kill, kill-written], got: [success, ran], earlier: [killed]")
#define AFTER_FAILURE TWICE("after: [fail, fail-written], got: [success, ran], earlier: [error]")
#define LATE_CLAIM                                                                         \
    TWICE("after: [hold, hold-unclaimed], own: [hold, hold-unclaimed], rival: [success], " \
          "by: [overtaken], got: [success, ran]")
#define PAUSED \
    TWICE("after: [hold], by: [overtaken], got: [success], clock: [moved, paused, past-lease]")
#define WORDING "{rule: dialect, evidence: {symptom: [wording]}"

#define STEPS(keys, data)                                                 \
    "steps: [{phase: unclaimed, changes: " keys ", protocol: " keys "}, " \
    "{phase: claimed, changes: " data "}, {phase: written}]"

/* Valid until the next call. `scenarios` and `learned` are YAML without their outer brackets. */
static json_t *diagnose(const char *scenarios, const char *learned)
{
    static json_t *result;
    char *text = text_format("{scenarios: [%s], learned: {%s}}", scenarios, learned);
    json_decref(result);
    result = json_deep_copy(yaml(text));
    free(text);
    diagnosis_label(result);
    diagnosis_list_causes(result);
    return result;
}

static void assert_causes(json_t *result, const char *ids)
{
    json_auto_t *found = diagnosis_name_causes(json_object_get(result, "scenarios"));
    assert_value_is(found, ids);
}

static void a_pattern_asks_for_any_of_its_words_in_each_facet(void **state)
{
    (void)state;
    const json_t *words = yaml("{after: [kill, hold], got: [ran]}");
    assert_true(pattern_fits(yaml("{after: [fail, kill], got: ran, clock: none}"), words));
    assert_true(pattern_fits(yaml("{after: kill, and: {after: hold}, not: {got: error}}"), words));
    assert_false(pattern_fits(yaml("{after: kill, got: error}"), words));
    assert_false(pattern_fits(yaml("{after: none}"), words));
    assert_false(pattern_fits(yaml("{after: kill, and: {after: fail}}"), words));
    assert_false(pattern_fits(yaml("{not: {got: error, after: hold}}"), words));
}

static void the_scenario_that_failed_has_no_say(void **state)
{
    (void)state;
    json_t *result = diagnose("{id: tenant-scope, findings: [" AFTER_KILL "}]}", "");
    assert_causes(result, "[record-apart]");
    assert_value_is(json_at(result, "/causes/0/scenarios"), "[tenant-scope]");
    assert_value_is(json_at(result, "/causes/0/when"), "after any crash");
}

/* Its takeover is one atomic step, so a fix that asked for that would be no help. */
static void no_second_look_is_the_same_fault_after_a_lease(void **state)
{
    (void)state;
#define LATE_TAKEOVER                                                                    \
    TWICE("after: [kill, hold], own: [hold], rival: [success], by: [overtaken, retry], " \
          "earlier: [killed], clock: [moved, past-lease], got: [success, ran]")
    assert_causes(diagnose("{id: a, findings: [" LATE_TAKEOVER "}]}", ""), "[takeover-not-atomic]");
    assert_causes(diagnose("{id: a, habits: {claim: [seen]}, findings: [" LATE_TAKEOVER
                           "}, " LATE_CLAIM "}]}",
                           ""),
                  "[no-second-look]");
}

static void an_error_beside_a_half_made_record_is_no_matter_of_wording(void **state)
{
    (void)state;
    assert_causes(diagnose("{id: a, findings: [{rule: dialect, evidence: {symptom: [wording], "
                           "by: [duplicate], rival: [hold-written], at: [keys], got: [error]}}]}",
                           ""),
                  "[record-in-pieces]");
}

static void a_plain_finding_is_heard_before_an_intricate_one(void **state)
{
    (void)state;
#define SHARED(differs)                                                                          \
    "{rule: isolated, evidence: {symptom: [anothers-answer], got: [success], differs: [" differs \
    "]}}"
    assert_causes(diagnose("{id: a, findings: [" SHARED("tenant, provider") "]}", ""),
                  "[provider-key-shared]");
    assert_causes(
        diagnose("{id: a, findings: [" SHARED("tenant, provider") ", " SHARED("tenant") "]}", ""),
        "[no-tenant-scope]");
}

static void a_scripted_finding_is_shown_before_one_of_the_search(void **state)
{
    (void)state;
    json_t *result = diagnose("{id: a, findings: [" AFTER_KILL ", scenario: {}, timeline: [{}]}]}, "
                              "{id: b, findings: [" AFTER_KILL ", timeline: [{}, {}]}]}",
                              "");
    assert_value_is(json_at(result, "/causes/0/shown/scenario"), "1");
}

static void a_basic_cause_takes_what_it_explains(void **state)
{
    (void)state;
    assert_causes(diagnose("{id: a, findings: [" AFTER_FAILURE "}]}", ""), "[release-after-write]");
    json_t *result = diagnose(
        "{id: a, findings: [" AFTER_FAILURE "}]}, {id: b, findings: [" AFTER_KILL "}]}", "");
    assert_causes(result, "[record-apart]");
    assert_value_is(json_at(result, "/causes/0/scenarios"), "[a, b]");
}

static void what_passing_trials_showed_decides_between_causes(void **state)
{
    (void)state;
#define BESIDE(habits) "{id: a, findings: [" LATE_CLAIM "}]}, {id: b, habits: {" habits "}}"
    assert_causes(diagnose(BESIDE(""), ""), "[no-claim]");
    assert_causes(diagnose(BESIDE("claim: [seen], contested-claim: [taken]"), ""),
                  "[claim-not-atomic]");
    assert_causes(diagnose(BESIDE("claim: [seen], contested-claim: [kept]"), ""),
                  "[no-second-look]");
}

static void one_write_explains_nothing_of_another(void **state)
{
    (void)state;
    json_t *result = diagnose("{id: a, write: x, findings: [" AFTER_FAILURE "}]}, "
                              "{id: a, write: y, findings: [" AFTER_KILL "}]}",
                              "writes: {x: {}, y: {}}");
    assert_value_is(json_at(result, "/causes/0/id"), "release-after-write");
    assert_value_is(json_at(result, "/causes/0/writes"), "[x]");
    assert_value_is(json_at(result, "/causes/1/writes"), "[y]");
}

static void the_gravest_comes_first_and_then_the_likeliest(void **state)
{
    (void)state;
    json_t *result = diagnose(
        "{id: a, findings: [" WORDING "}, " PAUSED ", pause_ms: 93600000}, " AFTER_KILL "}]}", "");
    assert_causes(result, "[record-apart, no-fence, wording]");
    assert_value_is(json_at(result, "/causes/1/when"), "after a pause of 26h");
}

static void the_shortest_timeline_that_is_new_and_needs_no_luck_is_shown(void **state)
{
    (void)state;
    json_t *result = diagnose(
        "{id: a, findings: [" AFTER_KILL ", timeline: [{}, {}, {}]}, " AFTER_KILL
        ", timeline: [{}], known: old}, " AFTER_KILL ", timeline: [{}], chance: true}, " AFTER_KILL
        ", timeline: [{}, {}, {log: x}, {log: y}]}]}",
        "");
    assert_value_is(json_at(result, "/causes/0/shown"), "{scenario: 0, finding: 3}");
    assert_value_is(json_at(result, "/causes/0/known"), NULL);
}

static void the_fix_fits_the_stores(void **state)
{
    (void)state;
    const char *killed = "{id: a, fix: own, findings: [" AFTER_KILL "}]}";
    json_t *result = diagnose(killed, STEPS("redis", "notes"));
    assert_mentions(member_text(json_at(result, "/causes/0"), "beyond_library"),
                    "the keys are in redis and the data in notes");
    assert_mentions(member_text(json_at(result, "/scenarios/0"), "fix"), "unique by the key");
    result = diagnose(killed, STEPS("a.db", "a.db-wal"));
    assert_value_is(json_at(result, "/causes/0/beyond_library"), NULL);
    assert_mentions(member_text(json_at(result, "/causes/0"), "fix"), "same transaction");
    result = diagnose("{id: a, findings: [" LATE_CLAIM "}]}", STEPS("redis", "notes"));
    assert_mentions(member_text(json_at(result, "/causes/0"), "fix"), "SET NX");
}

/* So are the findings of a shard that an older release wrote. */
static void a_finding_with_no_evidence_keeps_its_scenarios_fix(void **state)
{
    (void)state;
    json_t *result = diagnose("{id: a, fix: own, findings: [{rule: recovers}]}", "");
    assert_value_is(json_at(result, "/causes"), "[]");
    assert_value_is(json_at(result, "/scenarios/0/fix"), "own");
    assert_value_is(json_at(result, "/scenarios/0/findings/0/severity"), "stuck-key");
}

static void the_design_says_only_what_was_seen(void **state)
{
    (void)state;
    assert_value_is(json_at(diagnose("{id: a}", ""), "/learned/design"), NULL);
    json_t *result = diagnose("{id: a, habits: {error: [released, stored]}}",
                              "retention: about 5m, retention_ms: 300000");
    assert_value_is(json_at(result, "/learned/design"),
                    "'A 5xx is stored for good, so no retry under that key can ever succeed. A key "
                    "is kept for about 5m, which is suspiciously short: a later retry is a new "
                    "write.'");
    const char *stated =
        member_text(json_at(diagnose("{id: a}", "retention_ms: 30000"), "/learned"), "design");
    assert_true(text_starts(stated, "The target's retention is 30s, which is suspiciously short"));
    assert_value_is(json_at(diagnose("{id: a}", "retention_ms: 86400000"), "/learned/design"),
                    NULL);
}

static void assert_lets_through(struct threshold threshold, const char *expected)
{
    json_t *result =
        diagnose("{id: a, findings: [" AFTER_KILL "}, " PAUSED "}, " WORDING "}]}", "");
    threshold_apply(&threshold, result);
    json_auto_t *known = json_array();
    size_t index;
    const json_t *finding;
    json_array_foreach (json_at(result, "/scenarios/0/findings"), index, finding)
        json_array_append_new(known, json_boolean(member_text(finding, "known")));
    assert_value_is(known, expected);
}

static void a_threshold_lets_through_what_is_milder_or_rarer(void **state)
{
    (void)state;
    assert_lets_through((struct threshold){0}, "[false, false, false]");
    assert_lets_through((struct threshold){.severity = "wording"}, "[false, false, false]");
    assert_lets_through((struct threshold){.severity = "double-write"}, "[false, false, true]");
    assert_lets_through((struct threshold){.likelihood = "crash"}, "[false, true, false]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_asks_for_any_of_its_words_in_each_facet),
        cmocka_unit_test(the_scenario_that_failed_has_no_say),
        cmocka_unit_test(no_second_look_is_the_same_fault_after_a_lease),
        cmocka_unit_test(an_error_beside_a_half_made_record_is_no_matter_of_wording),
        cmocka_unit_test(a_plain_finding_is_heard_before_an_intricate_one),
        cmocka_unit_test(a_scripted_finding_is_shown_before_one_of_the_search),
        cmocka_unit_test(a_basic_cause_takes_what_it_explains),
        cmocka_unit_test(what_passing_trials_showed_decides_between_causes),
        cmocka_unit_test(one_write_explains_nothing_of_another),
        cmocka_unit_test(the_gravest_comes_first_and_then_the_likeliest),
        cmocka_unit_test(the_shortest_timeline_that_is_new_and_needs_no_luck_is_shown),
        cmocka_unit_test(the_fix_fits_the_stores),
        cmocka_unit_test(a_finding_with_no_evidence_keeps_its_scenarios_fix),
        cmocka_unit_test(the_design_says_only_what_was_seen),
        cmocka_unit_test(a_threshold_lets_through_what_is_milder_or_rarer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
