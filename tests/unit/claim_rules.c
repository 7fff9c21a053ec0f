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

static const char *judge_a_duplicate_past_the_lease(const char *settings, bool is_slow)
{
    struct operation *write = begin(settings);
    struct attempt *holder = story_hold(write);
    ((struct standstill *)list_last(&holder->standstills))->is_slow = is_slow;
    story_ask(write, 409, "");
    story_wait(STORY_LAPSED_S);
    story_run(write, "1");
    return story_broken_rules();
}

static void a_slow_holder_that_renews_keeps_its_claim(void **state)
{
    (void)state;
    assert_string_equal(judge_a_duplicate_past_the_lease("renews: true", true), "exclusive");
    assert_string_equal(judge_a_duplicate_past_the_lease("renews: true", false), "");
    assert_string_equal(judge_a_duplicate_past_the_lease("{}", true), "");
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

static const char *rules_after_failure(bool owes_release, int effects)
{
    struct operation *write = begin("lease: none");
    story_ask(write, 500, "")->owes_release = owes_release;
    story_count(write, effects);
    story_ask(write, 409, "");
    return story_broken_rules();
}

static void a_living_request_that_wrote_nothing_must_free_its_key(void **state)
{
    (void)state;
    assert_string_equal(rules_after_failure(true, 0), "recovers");
    assert_string_equal(rules_after_failure(true, 1), "");
    assert_string_equal(rules_after_failure(false, 0), "");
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

static void only_the_holders_route_shows_its_claim(void **state)
{
    (void)state;
    struct operation *write = begin("{}");
    struct operation *invalid = story_operation("K", "B");
    story_hold(write);
    story_ask(invalid, 400, "");
    story_run(write, "1");
    assert_breaks("exclusive");
    invalid->route = "refused";
    assert_breaks("");
}

/* A request that will be refused may hold the key for a moment, and turn a witness away. */
static const char *judge_a_witness_beside(const char *route, bool overlaps)
{
    struct operation *write = begin("{}");
    struct operation *other = story_operation("K", "B");
    other->route = route;
    story_hold(write);
    struct attempt *beside = overlaps ? story_send(other) : story_ask(other, 400, "");
    story_ask(write, 409, "");
    if (overlaps)
        story_answer(beside, 400, "");
    story_run(write, "1");
    return story_broken_rules();
}

static void a_passing_claim_is_not_taken_for_the_holders(void **state)
{
    (void)state;
    assert_string_equal(judge_a_witness_beside("refused", true), "");
    assert_string_equal(judge_a_witness_beside("refused", false), "exclusive");
    assert_string_equal(judge_a_witness_beside("write", true), "exclusive");
}

/* The first request claims only once it is let go, long after it was sent, and then fails. */
static struct operation *begin_with_a_late_claim(void)
{
    struct operation *write = begin("{}");
    struct attempt *late = story_hold(write);
    story_ask(write, 500, "");
    story_wait(600);
    story_release(late);
    story_answer(late, 500, "");
    return write;
}

static void a_late_claim_lapses_late(void **state)
{
    (void)state;
    struct operation *write = begin_with_a_late_claim();
    story_ask(write, 409, "");
    assert_breaks("");
    story_wait(68);
    story_ask(write, 409, "");
    assert_breaks("recovers");
}

static const char *judge_a_witness_after_a_late_claim(int seconds)
{
    struct operation *write = begin_with_a_late_claim();
    story_wait(seconds);
    story_hold(write);
    story_ask(write, 409, "");
    story_wait(1);
    story_run(write, "1");
    return story_broken_rules();
}

static void a_late_claim_is_not_taken_for_the_holders(void **state)
{
    (void)state;
    assert_string_equal(judge_a_witness_after_a_late_claim(67), "");
    assert_string_equal(judge_a_witness_after_a_late_claim(68), "exclusive");
}

/* The first writer is held, then the second, and a third is turned away by the second's claim. */
static struct attempt *begin_with_a_takeover(bool first_claim_shows)
{
    struct operation *write = begin("fenced: true");
    struct attempt *first = story_hold(write);
    if (first_claim_shows)
        story_ask(write, 409, "");
    story_wait(68);
    story_hold(write);
    story_ask(write, 409, "");
    story_count(write, 0);
    return first;
}

static const char *judge_a_commit_after(int seconds, bool first_claim_shows)
{
    struct attempt *first = begin_with_a_takeover(first_claim_shows);
    story_wait(seconds);
    story_release(first);
    story_answer(first, 201, "1");
    story_count(first->operation, 1);
    return story_broken_rules();
}

static void a_writer_that_never_claimed_may_take_over_in_its_turn(void **state)
{
    (void)state;
    assert_string_equal(judge_a_commit_after(59, false), "fenced");
    assert_string_equal(judge_a_commit_after(60, false), "");
    assert_string_equal(judge_a_commit_after(60, true), "fenced");
}

static void a_stale_writer_is_not_blamed_for_a_later_commit(void **state)
{
    (void)state;
    struct attempt *stale = begin_with_a_takeover(true);
    story_release(stale);
    story_answer(stale, 409, "");
    story_wait(68);
    story_run(stale->operation, "1");
    assert_breaks("");
}

static void without_a_lease_a_living_holder_keeps_its_claim_for_ever(void **state)
{
    (void)state;
    struct operation *write = begin("lease: none");
    struct attempt *holder = story_hold(write);
    story_ask(write, 409, "");
    story_wait(600);
    story_run(write, "1");
    assert_breaks("exclusive");
    assert_mentions(story_finding()->message, "ran 10m into the lease");
    ((struct standstill *)list_last(&holder->standstills))->to = holder->held;
    assert_breaks("");
}

static void others_who_were_turned_away_do_not_excuse_a_stuck_key(void **state)
{
    (void)state;
    struct operation *write = begin("{}");
    story_kill(story_hold(write));
    story_wait(60);
    story_ask(write, 409, "");
    story_wait(8);
    story_ask(write, 409, "");
    story_hold(write);
    assert_breaks("recovers");
    assert_string_equal(story_finding()->message,
                        "the key is still in flight 68s after its request ended");
}

static void a_rival_that_may_be_alive_excuses_a_key_in_flight(void **state)
{
    (void)state;
    struct operation *write = begin("{}");
    struct attempt *slow = story_send(write);
    story_wait(600);
    story_ask(write, 409, "");
    assert_breaks("");
    story_answer(slow, 400, "");
    assert_breaks("");

    write = begin("{}");
    struct attempt *answered_and_held = story_hold(write);
    story_answer(answered_and_held, 500, "");
    story_wait(600);
    story_ask(write, 409, "");
    assert_breaks("");
}

static void a_held_request_that_was_turned_away_may_have_left_a_claim(void **state)
{
    (void)state;
    for (int status = 400; status <= 409; status += 9) {
        struct operation *write = begin("{}");
        struct attempt *held = story_hold(write);
        story_release(held);
        story_answer(held, status, "");
        story_ask(write, 409, "");
        assert_breaks("");
        story_wait(68);
        story_ask(write, 409, "");
        assert_breaks("recovers");
    }
}

static const char *judge_a_witness_after_a_death(const char *settings, int seconds)
{
    struct operation *write = begin(settings);
    struct attempt *earlier = story_hold(write);
    story_wait(seconds);
    story_kill(earlier);
    story_hold(write);
    story_ask(write, 409, "");
    story_run(write, "1");
    return story_broken_rules();
}

static void a_dead_claim_is_not_taken_for_the_holders_until_it_has_lapsed(void **state)
{
    (void)state;
    assert_string_equal(judge_a_witness_after_a_death("{}", 67), "");
    assert_string_equal(judge_a_witness_after_a_death("{}", 68), "exclusive");
    assert_string_equal(judge_a_witness_after_a_death("lease: none", 68), "");
}

static void a_witness_must_come_between_the_hold_and_the_run(void **state)
{
    (void)state;
    struct operation *write = begin("{}");
    story_ask(write, 409, "");
    story_hold(write);
    story_ask(story_operation("L", "B"), 409, "");
    struct attempt *duplicate = story_send(write);
    story_answer(duplicate, 201, "1");
    duplicate->new_effects = 1;
    story_ask(write, 409, "");
    assert_breaks("");
}

/* Another request was sent before the stale writer's commit was counted. */
static const char *judge_a_commit_beside(const char *key, int status)
{
    struct attempt *stale = begin_with_a_takeover(true);
    struct operation *write = stale->operation;
    struct attempt *other = story_send(text_is(key, "K") ? write : story_operation(key, "B"));
    story_release(stale);
    story_answer(stale, 201, "1");
    story_answer(other, status, "");
    story_count(write, 1);
    story_send(write);
    return story_broken_rules();
}

static void only_a_possible_writer_clears_the_stale_one(void **state)
{
    (void)state;
    assert_string_equal(judge_a_commit_beside("K", 500), "");
    assert_string_equal(judge_a_commit_beside("K", 409), "fenced");
    assert_string_equal(judge_a_commit_beside("L", 500), "fenced");
}

static void a_commit_before_the_release_is_not_the_stale_writers(void **state)
{
    (void)state;
    struct attempt *stale = begin_with_a_takeover(true);
    story_count(stale->operation, 1);
    story_release(stale);
    story_answer(stale, 201, "1");
    story_count(stale->operation, 1);
    assert_breaks("");
}

static void a_claim_shown_in_one_hold_says_nothing_of_the_next(void **state)
{
    (void)state;
    struct operation *write = begin("{}");
    struct attempt *holder = story_hold(write);
    story_ask(write, 409, "");
    story_release(holder);
    story_pause(holder); /* it may have failed meanwhile, and freed its key */
    story_run(write, "1");
    assert_breaks("");
}

static void a_request_that_met_a_fault_shows_no_claim(void **state)
{
    (void)state;
    struct operation *write = begin("{}");
    story_hold(write);
    struct attempt *failed = story_hold(write);
    story_release(failed);
    story_answer(failed, 400, "");
    story_run(write, "1");
    assert_breaks("");
}

static void a_lapsed_claim_may_still_turn_another_request_away(void **state)
{
    (void)state;
    struct operation *write = begin("{}");
    story_hold(write);
    story_wait(STORY_LAPSED_S);
    story_hold(write);
    story_ask(story_operation("K", "B"), 422, "");
    story_run(write, "1");
    assert_breaks("");
}

static void a_lease_runs_from_when_a_request_was_let_go_and_not_from_its_hang_up(void **state)
{
    (void)state;
    struct operation *write = begin("{}");
    struct attempt *holder = story_hold(write);
    story_answer(holder, 0, "");
    story_wait(STORY_LAPSED_S);
    story_release(holder);
    story_ask(write, 409, "");
    assert_breaks("");
    story_wait(STORY_LAPSED_S);
    story_ask(write, 409, "");
    assert_breaks("recovers");
}

static void a_stale_writer_is_fenced_whichever_later_attempt_has_the_claim(void **state)
{
    (void)state;
    struct operation *write = begin("fenced: true");
    struct attempt *stale = story_hold(write);
    story_wait(STORY_LAPSED_S);
    story_kill(story_hold(write));
    story_hold(write);
    story_count(write, 0);
    story_ask(write, 409, "");
    story_release(stale);
    story_answer(stale, 201, "1");
    story_count(write, 1);
    assert_breaks("fenced");
}

static void a_request_of_an_expired_key_has_no_claim(void **state)
{
    (void)state;
    struct operation *expired = begin("fenced: true");
    story_run(expired, "1");
    expired->ended = true;
    struct operation *write = story_operation("K", "A");
    struct attempt *stale = story_hold(write);
    story_wait(STORY_LAPSED_S);
    story_hold(write);
    story_count(write, 0);
    story_ask(write, 409, "");
    story_release(stale);
    story_answer(stale, 201, "2");
    story_count(write, 1);
    assert_breaks("fenced");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dead_claim_must_lapse),
        cmocka_unit_test(without_a_lease_it_must_not),
        cmocka_unit_test(a_living_holder_may_keep_its_claim),
        cmocka_unit_test(a_slow_holder_that_renews_keeps_its_claim),
        cmocka_unit_test(a_refusal_must_not_leave_its_key_in_flight),
        cmocka_unit_test(a_living_request_that_wrote_nothing_must_free_its_key),
        cmocka_unit_test(another_tenants_key_is_no_rival),
        cmocka_unit_test(no_duplicate_runs_inside_a_living_holders_lease),
        cmocka_unit_test(a_hold_alone_does_not_prove_a_claim),
        cmocka_unit_test(a_fenced_writer_must_not_commit),
        cmocka_unit_test(a_request_of_an_expired_key_has_no_claim),
        cmocka_unit_test(a_claim_shown_in_one_hold_says_nothing_of_the_next),
        cmocka_unit_test(a_request_that_met_a_fault_shows_no_claim),
        cmocka_unit_test(a_lapsed_claim_may_still_turn_another_request_away),
        cmocka_unit_test(a_lease_runs_from_when_a_request_was_let_go_and_not_from_its_hang_up),
        cmocka_unit_test(a_stale_writer_is_fenced_whichever_later_attempt_has_the_claim),
        cmocka_unit_test(a_writer_is_not_stale_until_the_takeover_shows),
        cmocka_unit_test(only_the_holders_route_shows_its_claim),
        cmocka_unit_test(a_passing_claim_is_not_taken_for_the_holders),
        cmocka_unit_test(a_late_claim_lapses_late),
        cmocka_unit_test(a_late_claim_is_not_taken_for_the_holders),
        cmocka_unit_test(a_writer_that_never_claimed_may_take_over_in_its_turn),
        cmocka_unit_test(a_stale_writer_is_not_blamed_for_a_later_commit),
        cmocka_unit_test(without_a_lease_a_living_holder_keeps_its_claim_for_ever),
        cmocka_unit_test(others_who_were_turned_away_do_not_excuse_a_stuck_key),
        cmocka_unit_test(a_rival_that_may_be_alive_excuses_a_key_in_flight),
        cmocka_unit_test(a_held_request_that_was_turned_away_may_have_left_a_claim),
        cmocka_unit_test(a_dead_claim_is_not_taken_for_the_holders_until_it_has_lapsed),
        cmocka_unit_test(a_witness_must_come_between_the_hold_and_the_run),
        cmocka_unit_test(only_a_possible_writer_clears_the_stale_one),
        cmocka_unit_test(a_commit_before_the_release_is_not_the_stale_writers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
