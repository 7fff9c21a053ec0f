/* The rules against a model server: silent on every correct design, and right about each flaw. */
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "tests/support/chance.h"
#include "tests/support/model_trial.h"
#include "tests/support/story.h"

enum { RIGHT_CASES = 5000, CASES_PER_FLAW = 100, MOST_EVENTS = 24, MOST_MOVES = 6 };

enum move {
    NO_MORE,
    SEND,
    SEND_OTHER_REQUEST,
    SEND_AS_OTHER_TENANT,
    SEND_ON_OTHER_ROUTE,
    SEND_INVALID,
    HOLD_CLAIMED,
    HOLD_COMMITTED,
    RELEASE,
    KILL,
    LINGER, /* within the lease */
    LAPSE,
};

enum promise { ANY_PROMISE, A_LEASE, NO_LEASE, A_FENCE };

#define FLAW(flaw) #flaw, flaw

/* The moves that bring each flaw out, and exactly which rules it then breaks. */
static const struct exposure {
    const char *name;
    enum flaw flaw;
    enum promise promise;
    enum move moves[MOST_MOVES];
    const char *breaks;
} exposures[] = {
    {FLAW(FORGETS_KEY), ANY_PROMISE, {SEND, SEND}, "at-most-once same-answer"},
    {FLAW(RECORDS_AFTER_COMMIT), A_LEASE, {HOLD_COMMITTED, KILL, LAPSE, SEND}, "at-most-once"},
    {FLAW(COMMITS_UNGUARDED),
     A_LEASE,
     {HOLD_CLAIMED, LAPSE, SEND, RELEASE},
     "at-most-once same-answer"},
    {FLAW(LOSES_WRITE), ANY_PROMISE, {SEND}, "success-applied"},
    {FLAW(IGNORES_REQUEST), ANY_PROMISE, {SEND, SEND_OTHER_REQUEST}, "success-applied"},
    {FLAW(IGNORES_TENANT), ANY_PROMISE, {SEND, SEND_AS_OTHER_TENANT}, "isolated success-applied"},
    {FLAW(IGNORES_ROUTE), ANY_PROMISE, {SEND, SEND_ON_OTHER_ROUTE}, "isolated success-applied"},
    {FLAW(APPLIES_REFUSED), ANY_PROMISE, {SEND_INVALID}, "refusal-unapplied"},
    {FLAW(RENDERS_AFRESH), ANY_PROMISE, {SEND, LINGER, SEND}, "same-answer"},
    {FLAW(REFUSES_RETRY), ANY_PROMISE, {SEND, LAPSE, SEND}, "same-answer"},
    {FLAW(NEVER_LAPSES), A_LEASE, {HOLD_CLAIMED, KILL, LAPSE, SEND}, "recovers"},
    {FLAW(KEEPS_REFUSED_CLAIM), ANY_PROMISE, {SEND_INVALID, SEND_INVALID}, "recovers"},
    {FLAW(LAPSES_AT_ONCE), ANY_PROMISE, {HOLD_CLAIMED, SEND, LINGER, SEND}, "exclusive"},
    {FLAW(LAPSES_AT_ONCE),
     ANY_PROMISE,
     {HOLD_CLAIMED, SEND_OTHER_REQUEST, LINGER, SEND},
     "exclusive"},
    {FLAW(TAKES_DEAD_CLAIM), NO_LEASE, {HOLD_CLAIMED, SEND, KILL, SEND}, "exclusive"},
    {FLAW(LACKS_FENCE),
     A_FENCE,
     {HOLD_CLAIMED, LAPSE, HOLD_CLAIMED, SEND, RELEASE, RELEASE},
     "fenced"},
};

static void make(enum move move)
{
    struct intent intent = {.tenant = move == SEND_AS_OTHER_TENANT,
                            .route = move == SEND_ON_OTHER_ROUTE,
                            .key = FLAWED_KEY,
                            .request = move == SEND_INVALID ? INVALID_REQUEST
                                                            : move == SEND_OTHER_REQUEST};
    if (move == HOLD_CLAIMED || move == HOLD_COMMITTED)
        model_hold(intent, move == HOLD_CLAIMED ? TO_COMMIT : TO_ANSWER);
    else if (move == RELEASE)
        model_release_flawed();
    else if (move == KILL)
        model_kill_flawed();
    else if (move == LINGER)
        model_wait(1 + chance_below(STORY_LIVE_S - 1));
    else if (move == LAPSE)
        model_wait(STORY_LAPSED_S + (chance_one_in(2) ? 0 : chance_below(600)));
    else
        model_send(intent);
}

static void fail_with_history(const char *expected, const char *broken)
{
    size_t i;
    json_t *line;
    const json_t *lines = kept(timeline_to_json(&story_history()->timeline));
    json_array_foreach (lines, i, line)
        print_error("%-4s%-40s%-10s%s\n", member_text_or(line, "actor", ""),
                    member_text(line, "text"), member_text_or(line, "answer", ""),
                    member_text_or(line, "effects", ""));
    fail_msg("%s: expected \"%s\", found \"%s\"", chance_label(), expected, broken);
}

static void assert_breaks(const char *expected)
{
    const char *broken = story_broken_rules();
    if (!text_is(broken, expected))
        fail_with_history(expected, broken);
}

static void play_by_chance(enum flaw flaw)
{
    struct design design = model_any_design();
    design.flaw = flaw;
    model_begin(design);
    for (int left = 1 + chance_below(MOST_EVENTS); left; left--)
        model_anything(false);
}

static void a_correct_server_breaks_no_rule(void **state)
{
    (void)state;
    for (size_t number = 0; number < chance_cases(RIGHT_CASES); number++) {
        chance_begin("a correct server", number);
        play_by_chance(NO_FLAW);
        assert_breaks("");
    }
}

/* The moves, with whatever else happens under other keys before, between and after them. */
static void play_exposure(const struct exposure *exposure, enum flaw flaw)
{
    struct design design = model_any_design();
    design.flaw = flaw;
    design.fences |= exposure->promise == A_FENCE;
    if (exposure->promise == NO_LEASE)
        design.lease = 0;
    else if (exposure->promise != ANY_PROMISE && !design.lease)
        design.lease = STORY_LIVE_S;
    model_begin(design);
    for (size_t i = 0; i < MOST_MOVES; i++) {
        while (chance_one_in(2))
            model_anything(true);
        if (exposure->moves[i] != NO_MORE)
            make(exposure->moves[i]);
    }
}

static void each_flaw_breaks_its_own_rules_and_no_other(void **state)
{
    (void)state;
    for (const struct exposure *each = exposures; each < exposures + COUNT_OF(exposures); each++) {
        for (size_t number = 0; number < chance_cases(CASES_PER_FLAW); number++) {
            chance_begin(each->name, number);
            play_exposure(each, each->flaw);
            assert_breaks(each->breaks);
            chance_begin(each->name, number);
            play_exposure(each, NO_FLAW);
            assert_breaks("");
        }
    }
}

static void at_most_once_is_broken_exactly_when_a_write_was_applied_twice(void **state)
{
    (void)state;
    for (const struct exposure *each = exposures; each < exposures + COUNT_OF(exposures); each++) {
        for (size_t number = 0; number < chance_cases(CASES_PER_FLAW); number++) {
            chance_begin(each->name, number);
            play_by_chance(each->flaw);
            const char *broken = story_broken_rules();
            bool was_twice = model_most_effects() > 1;
            if (text_has_word(broken, "at-most-once") != was_twice)
                fail_with_history(was_twice ? "at-most-once" : "no at-most-once", broken);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_correct_server_breaks_no_rule),
        cmocka_unit_test(each_flaw_breaks_its_own_rules_and_no_other),
        cmocka_unit_test(at_most_once_is_broken_exactly_when_a_write_was_applied_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
