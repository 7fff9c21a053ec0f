/* What the engine works out for itself: spans of time, keys and markers. */
#include "harness/engine/facts.h"
#include "harness/base/json.h"
#include "harness/base/rng.h"
#include "harness/engine/learned.h"
#include "tests/support/values.h"

#include <fnmatch.h>

static void a_span_leaves_room_for_whole_seconds(void **state)
{
    (void)state;
    struct span lease =
        facts_lease(yaml("lease: {min: 50000, max: 70000}"), yaml("lease: {min: 1000, max: 2000}"));
    assert_int_equal(lease.inside_ms, 40000);
    assert_int_equal(lease.past_ms, 79000);
    assert_int_equal(facts_lease(NULL, yaml("lease: {min: 1000, max: 2000}")).inside_ms, 800);
}

static void an_endless_lease_is_tried_inside_the_retention(void **state)
{
    (void)state;
    const json_t *settings = yaml("{lease: none, retention: {min: 100000, max: 100000}}");
    assert_int_equal(facts_lease(settings, NULL).past_ms, 80000);
    assert_int_equal(facts_retention(yaml("retention: forever"), NULL).past_ms, LONGEST_JUMP_MS);
}

static void the_anchor_is_the_claimed_step_least_in_the_way(void **state)
{
    (void)state;
    assert_int_equal(facts_anchor(yaml("path: [phase: unclaimed, {phase: claimed, locked: true}, "
                                       "phase: claimed, phase: written]")),
                     2);
    assert_int_equal(facts_anchor(yaml("path: [phase: unclaimed, phase: written]")), NO_INDEX);
}

static const char *lease_in_words(const char *facts)
{
    return member_text(kept(learned_from_facts(NULL, yaml(facts))), "lease");
}

static void a_discovered_lease_is_put_in_words(void **state)
{
    (void)state;
    assert_string_equal(lease_in_words("lease: {min: 28500, max: 31500}"), "about 30s");
    assert_string_equal(lease_in_words("lease: {min: 32000, max: 43000}"), "between 32s and 43s");
    assert_mentions(lease_in_words("lease: endless"), "never taken over");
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_span_leaves_room_for_whole_seconds),
        cmocka_unit_test(an_endless_lease_is_tried_inside_the_retention),
        cmocka_unit_test(the_anchor_is_the_claimed_step_least_in_the_way),
        cmocka_unit_test(a_discovered_lease_is_put_in_words),
        cmocka_unit_test(keys_follow_from_the_seed_and_the_scenario),
        cmocka_unit_test(a_numeric_marker_keeps_to_its_range_and_ends_in_no_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
