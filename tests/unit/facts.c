/* What the engine works out for itself: spans of time, keys and markers. */
#include "harness/trial/facts.h"
#include "harness/base/json.h"
#include "harness/base/rng.h"
#include "harness/discovery/learned.h"
#include "tests/support/compiled.h"
#include "tests/support/values.h"

#include <fnmatch.h>

static void a_span_leaves_room_for_whole_seconds(void **state)
{
    (void)state;
    struct span lease = facts_lease(promises_of("lease: {min: 50000, max: 70000}"),
                                    facts_of("lease: {min: 1000, max: 2000}"));
    assert_int_equal(lease.inside_ms, 40000);
    assert_int_equal(lease.past_ms, 79000);
    assert_int_equal(
        facts_lease(promises_of("{}"), facts_of("lease: {min: 1000, max: 2000}")).inside_ms, 800);
}

static void an_endless_lease_is_tried_inside_the_retention(void **state)
{
    (void)state;
    const struct promises *promises =
        promises_of("{lease: none, retention: {min: 100000, max: 100000}}");
    assert_int_equal(facts_lease(promises, facts_of("{}")).past_ms, 80000);
    assert_int_equal(facts_retention(promises_of("retention: forever"), facts_of("{}")).past_ms,
                     LONGEST_JUMP_MS);
}

static void the_anchor_is_the_claimed_step_least_in_the_way(void **state)
{
    (void)state;
    assert_int_equal(
        facts_anchor(facts_of("path: {steps: [phase: unclaimed, {phase: claimed, locked: true}, "
                              "phase: claimed, phase: written]}")),
        2);
    assert_int_equal(facts_anchor(facts_of("path: {steps: [phase: unclaimed, phase: written]}")),
                     NO_INDEX);
}

static void facts_come_through_json_whole(void **state)
{
    (void)state;
    const char *all =
        "{has_started: true, salt: 7, weights: {}, foreign: db, lease: endless, "
        "retention: {min: 1, max: 2}, odd_replay.status: 409, takeover.point: 3, "
        "takeover.none: {code: no-window, reason: why, advice: ''}, unobserved: [file a], "
        "path: {lasting_locks: 1, steps: [{kind: send, phase: claimed, object: db, detail: SET, "
        "name: n, locked: true, serves_others: true}]}}";
    assert_value_is(kept(facts_to_json(facts_of(all))), all);
    assert_value_is(kept(facts_to_json(facts_of("{}"))), "{}");
}

static void jobs_that_ran_side_by_side_each_add_their_facts(void **state)
{
    (void)state;
    struct facts facts = {0};
    facts_add_json(&facts, yaml("{refusals: {a: one}, replays: true}"));
    facts_add_json(&facts, yaml("{refusals: {b: two}, surveyed: true}"));
    assert_value_is(kept(facts_to_json(&facts)),
                    "{refusals: {a: one, b: two}, replays: true, surveyed: true}");
    facts_release(&facts);
}

static const char *lease_in_words(const char *facts)
{
    return member_text(kept(learned_from_facts(promises_of("{}"), facts_of(facts))), "lease");
}

static void a_discovered_lease_is_put_in_words(void **state)
{
    (void)state;
    assert_string_equal(lease_in_words("lease: {min: 28500, max: 31500}"), "about 30s");
    assert_string_equal(lease_in_words("lease: {min: 32000, max: 43000}"), "between 32s and 43s");
    assert_mentions(lease_in_words("lease: endless"), "never taken over");
    assert_mentions(lease_in_words("{lease: {max: 0}, claim_ends_with_holder: true}"),
                    "as long as its request lives");
    assert_null(lease_in_words("{}"));
}

static const char *first_key(uint64_t seed, const char *name)
{
    struct rng rng;
    rng_init(&rng, seed, name);
    return json_string_value(kept(rng_uuid(&rng)));
}

static void keys_follow_from_the_seed_and_the_scenario(void **state)
{
    (void)state;
    assert_int_equal(fnmatch("????????"
                             "-????"
                             "-4???"
                             "-[89ab]???"
                             "-????????????",
                             first_key(1, "a"), 0),
                     0);
    assert_string_equal(first_key(1, "a"), first_key(1, "a"));
    assert_string_not_equal(first_key(1, "a"), first_key(2, "a"));
    assert_string_not_equal(first_key(1, "a"), first_key(1, "b"));
}

static void a_numeric_marker_keeps_to_its_range_and_ends_in_no_zero(void **state)
{
    (void)state;
    const json_t *integer = yaml("{type: integer, min: 10, max: 12}");
    const json_t *decimal = yaml("{type: decimal, min: 10, max: 12, places: 3, quoted: true}");
    struct rng rng;
    rng_init(&rng, 1, "markers");
    for (int i = 0; i < 200; i++) {
        assert_in_range(json_integer_value(kept(rng_marker(&rng, integer))), 10, 12);
        const char *text = json_string_value(kept(rng_marker(&rng, decimal)));
        assert_int_equal(fnmatch("1[01].[0-9][0-9][1-9]", text, 0), 0);
    }
}

static void a_timed_lease_leaves_room_for_a_reapers_round(void **state)
{
    (void)state;
    const struct facts *timed = facts_of("lease: {min: 9000, max: 10000}");
    assert_int_equal(facts_lease(promises_of("{}"), timed).past_ms, 13000 + 15 * 60000);
    assert_int_equal(facts_lease(promises_of("{}"), timed).most_ms, 10000);
    assert_int_equal(
        facts_lease(promises_of("retention: {min: 100000, max: 100000}"), timed).past_ms, 40000);
    assert_int_equal(facts_lease(promises_of("retention: {min: 10000, max: 10000}"), timed).past_ms,
                     13000);
    assert_int_equal(facts_longest_lease_ms(promises_of("{}"), timed), 30 * DAY_MS);
}

static const json_t *learned(const char *settings, const char *facts)
{
    return kept(learned_from_facts(promises_of(settings), facts_of(facts)));
}

static const char *notes_on(const char *settings, const char *facts)
{
    return kept_text(json_to_text(json_object_get(learned(settings, facts), "notes")));
}

static void what_changes_the_meaning_of_a_pass_gets_a_note(void **state)
{
    (void)state;
    const char *minute = "retention: {min: 60000, max: 60000}";
    assert_value_is(learned("{}", "{}"), "notes: []");
    assert_mentions(notes_on("{}", "forgets: true"), "lives in memory");
    assert_mentions(notes_on("{}", "refusals: {a: was refused}"), "was refused");
    assert_mentions(notes_on("{}", "shares_store: true"), "one world");
    assert_string_equal(notes_on("server: {url: a}", "shares_store: true"), "[]");
    assert_mentions(notes_on(minute, "lease: {min: 1, max: 60000}"), "as long as its key");
    assert_string_equal(notes_on(minute, "lease: {min: 1, max: 59999}"), "[]");
    assert_string_equal(notes_on("{}", "lease: {min: 1, max: 60000}"), "[]");
    assert_mentions(notes_on("{lease: {max: 9}, retention: {min: 9}}", "{}"), "as long as its key");
}

static void the_map_of_steps_is_shown_once_it_is_whole(void **state)
{
    (void)state;
#define STEPS \
    "path: {steps: [{name: a, phase: claimed, blocks: true}, {name: b, locked: true}, name: c]}"
    assert_null(json_object_get(learned("{}", STEPS), "steps"));
    assert_value_is(json_object_get(learned("{}", "{surveyed: true, " STEPS "}"), "steps"),
                    "[{name: a, phase: claimed, locked: true}, {name: b, phase: unknown, locked: "
                    "true}, {name: c, phase: unknown, locked: false}]");
    assert_string_equal(lease_in_words("lease: {max: 0}"), "under 1s");
    assert_string_equal(lease_in_words("lease: {max: 3000}"), "under 3s");
}

static void timers_have_threads_of_their_own_only_if_that_was_seen(void **state)
{
    (void)state;
    const struct facts *shared = facts_of("background: {steps: [kind: write]}");
    assert_true(facts_is_busy(shared) && !facts_is_busy(facts_of("{}")));
    assert_null(facts_timer_steps(shared));
    assert_int_equal(
        facts_timer_steps(facts_of("{timer_threads: true, background: {steps: [kind: write]}}"))
            ->count,
        1);
    assert_int_equal(
        facts_anchor(facts_of("path: {steps: [{phase: claimed, locked: true, blocks: true}, "
                              "{phase: claimed, blocks: true}, {phase: claimed, locked: true}]}")),
        1);
}

static void released_facts_know_nothing(void **state)
{
    (void)state;
    struct facts facts = {0};
    facts_add_json(
        &facts,
        yaml("{weights: {a: 1}, unobserved: [a], slow_stores: {db: true}, refusals: {a: b}, "
             "path: {steps: [kind: write]}, background: {steps: [kind: write]}, "
             "takeover.path: {steps: [kind: write]}, replays: true}"));
    facts_release(&facts);
    assert_value_is(kept(facts_to_json(&facts)), "{}");
}

static void a_step_at_which_a_rival_waits_is_a_worse_anchor(void **state)
{
    (void)state;
    assert_int_equal(
        facts_anchor(facts_of("path: {steps: [{phase: claimed, blocks: true}, phase: claimed]}")),
        1);
}

static void a_claim_is_waited_for_no_longer_than_thirty_days(void **state)
{
    (void)state;
    const struct promises *days_38 = promises_of("retention: {min: 3283200000, max: 3283200000}");
    assert_int_equal(facts_longest_lease_ms(days_38, facts_of("{}")), 30 * DAY_MS);
}

static void an_endless_lease_is_not_the_retention(void **state)
{
    (void)state;
    assert_false(facts_lease_is_retention(promises_of("lease: none"),
                                          facts_of("retention: {min: 0, max: 1000}")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_span_leaves_room_for_whole_seconds),
        cmocka_unit_test(an_endless_lease_is_tried_inside_the_retention),
        cmocka_unit_test(the_anchor_is_the_claimed_step_least_in_the_way),
        cmocka_unit_test(facts_come_through_json_whole),
        cmocka_unit_test(jobs_that_ran_side_by_side_each_add_their_facts),
        cmocka_unit_test(a_discovered_lease_is_put_in_words),
        cmocka_unit_test(keys_follow_from_the_seed_and_the_scenario),
        cmocka_unit_test(a_numeric_marker_keeps_to_its_range_and_ends_in_no_zero),
        cmocka_unit_test(a_timed_lease_leaves_room_for_a_reapers_round),
        cmocka_unit_test(what_changes_the_meaning_of_a_pass_gets_a_note),
        cmocka_unit_test(the_map_of_steps_is_shown_once_it_is_whole),
        cmocka_unit_test(timers_have_threads_of_their_own_only_if_that_was_seen),
        cmocka_unit_test(released_facts_know_nothing),
        cmocka_unit_test(a_step_at_which_a_rival_waits_is_a_worse_anchor),
        cmocka_unit_test(a_claim_is_waited_for_no_longer_than_thirty_days),
        cmocka_unit_test(an_endless_lease_is_not_the_retention),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
