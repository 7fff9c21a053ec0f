/* The rules on claims: `recovers`, `exclusive` and `fenced`. */
#include "tests/support/story.h"

#define assert_breaks(rules) assert_string_equal(story_broken_rules(), rules)

static struct operation *begin(const char *settings)
{
    story_begin(settings);
    return story_operation("K", "A");
}

static void a_dead_claim_must_lapse(void **state)
{
    (void)state;
    struct operation *write = begin("{}");
    story_kill(story_hold(write));
    story_wait(67);
    story_ask(write, 409, "");
    assert_breaks("");
    story_wait(1);
    story_ask(write, 409, "");
    assert_breaks("recovers");
    assert_true(story_finding()->rests_on_clock);
}

static void without_a_lease_it_must_not(void **state)
{
    (void)state;
    struct operation *write = begin("lease: none");
    story_kill(story_hold(write));
    story_wait(86400);
    story_ask(write, 409, "");
    assert_breaks("");
    story_run(write, "1");
    assert_breaks("exclusive");
}

static void a_living_holder_may_keep_its_claim(void **state)
{
    (void)state;
    struct operation *write = begin("{}");
    story_hold(write);
    story_wait(3600);
    story_ask(write, 409, "");
    assert_breaks("");
}

static void a_refusal_must_not_leave_its_key_in_flight(void **state)
{
    (void)state;
    story_ask(begin("{}"), 400, "");
    struct attempt *mended = story_ask(story_operation("K", "B"), 409, "");
    assert_breaks("recovers");
    assert_false(story_finding()->rests_on_clock);
    mended->is_early = true;
    assert_breaks("");
}

static void another_tenants_key_is_no_rival(void **state)
{
    (void)state;
    story_ask(begin("{}"), 400, "");
    struct operation *theirs = story_operation("K", "A");
    theirs->tenant = 2;
    story_ask(theirs, 409, "");
    assert_breaks("");
}

static const char *judge_a_run_after(int seconds, bool claim_shows, bool holder_dies)
{
    struct operation *write = begin("{}");
    struct attempt *holder = story_hold(write);
    if (claim_shows)
        story_ask(write, 409, "");
    if (holder_dies)
        story_kill(holder);
    story_wait(seconds);
    story_run(write, "1");
    return story_broken_rules();
}

static void no_duplicate_runs_inside_a_living_holders_lease(void **state)
{
    (void)state;
    assert_string_equal(judge_a_run_after(59, true, false), "exclusive");
    assert_string_equal(judge_a_run_after(60, true, false), "");
    assert_string_equal(judge_a_run_after(1, true, true), "");
}

static void a_hold_alone_does_not_prove_a_claim(void **state)
{
    (void)state;
    assert_string_equal(judge_a_run_after(1, false, false), "");
}

/* Both writers are held, the stale one goes first, and there is one effect whoever wins. */
static const char *judge_a_contest(const char *settings, bool stale_wins, bool takeover_shows)
{
    struct operation *write = begin(settings);
    struct attempt *stale = story_hold(write);
    story_wait(68);
    struct attempt *successor = story_hold(write);
    story_count(write, 0);
    if (takeover_shows)
        story_ask(write, 409, "");
    story_release(stale);
    story_answer(stale, stale_wins ? 201 : 409, "1");
    story_count(write, stale_wins);
    story_release(successor);
    story_answer(successor, 201, "1");
    story_count(write, 1);
    return story_broken_rules();
}

static void a_fenced_writer_must_not_commit(void **state)
{
    (void)state;
    assert_string_equal(judge_a_contest("fenced: true", true, true), "fenced");
    assert_string_equal(judge_a_contest("fenced: true", false, true), "");
    assert_string_equal(judge_a_contest("fenced: false", true, true), "");
}

static void a_writer_is_not_stale_until_the_takeover_shows(void **state)
{
    (void)state;
    assert_string_equal(judge_a_contest("fenced: true", true, false), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dead_claim_must_lapse),
        cmocka_unit_test(without_a_lease_it_must_not),
        cmocka_unit_test(a_living_holder_may_keep_its_claim),
        cmocka_unit_test(a_refusal_must_not_leave_its_key_in_flight),
        cmocka_unit_test(another_tenants_key_is_no_rival),
        cmocka_unit_test(no_duplicate_runs_inside_a_living_holders_lease),
        cmocka_unit_test(a_hold_alone_does_not_prove_a_claim),
        cmocka_unit_test(a_fenced_writer_must_not_commit),
        cmocka_unit_test(a_writer_is_not_stale_until_the_takeover_shows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
