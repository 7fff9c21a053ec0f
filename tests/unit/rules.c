/* The rules on effects and answers. */
#include "tests/support/story.h"

#define assert_breaks(rules) assert_string_equal(story_broken_rules(), rules)

static struct operation *begin_with_a_write(const char *settings)
{
    story_begin(settings);
    struct operation *write = story_operation("K", "A");
    story_run(write, "{\"id\": 1, \"at\": 1}");
    return write;
}

static void a_replay_breaks_nothing(void **state)
{
    (void)state;
    struct operation *write = begin_with_a_write("{}");
    story_ask(write, 201, "{\"at\":1,\"id\":1}");
    story_count(write, 1);
    assert_breaks("");
}

static void a_second_effect_breaks_at_most_once(void **state)
{
    (void)state;
    struct operation *write = begin_with_a_write("{}");
    const struct attempt *again = story_run(write, "{\"id\": 2}");
    story_count(write, 2);
    assert_breaks("at-most-once same-answer");
    assert_string_equal(story_finding()->message, "one key, 2 effects");
    assert_int_equal(story_finding()->line, again->line);
}

static void each_effect_is_judged_alone(void **state)
{
    (void)state;
    story_begin("{}");
    struct operation *write = story_operation("K", "A");
    story_ask(write, 201, "1");
    story_count_each(write, "{order: 1, charge: 0}");
    assert_breaks("success-applied");
    assert_mentions(story_finding()->message, "no effect on charge");
    story_count_each(write, "{order: 1, charge: 1}");
    assert_breaks("");
    story_count_each(write, "{order: 1, charge: 2}");
    assert_breaks("at-most-once");
    assert_mentions(story_finding()->message, "2 effects on charge");
}

static void a_success_that_was_never_counted_is_not_judged(void **state)
{
    (void)state;
    story_begin("{}");
    story_ask(story_operation("K", "A"), 201, "1");
    assert_breaks("");
}

static struct operation *echo(const char *key, const char *request)
{
    struct operation *other = story_operation(key, request);
    story_ask(other, 201, "{\"id\": 1, \"at\": 1}");
    story_count(other, 0);
    return other;
}

static void anothers_answer_is_not_a_success(void **state)
{
    (void)state;
    begin_with_a_write("{}");
    struct operation *other = echo("K", "B");
    assert_breaks("success-applied");

    other->route = "other";
    assert_breaks("isolated success-applied");
    assert_mentions(story_finding()->message, "one route");
    other->tenant = 2;
    assert_breaks("isolated success-applied");
    assert_mentions(story_finding()->message, "one tenant");

    begin_with_a_write("{}");
    echo("L", "A");
    assert_breaks("isolated success-applied");
    assert_mentions(story_finding()->message, "one key");
}

static void a_key_may_outlive_its_retention(void **state)
{
    (void)state;
    const struct operation *first = begin_with_a_write("{}");
    echo("K", "A")->predecessor = first;
    assert_breaks("");
}

static void an_old_key_may_be_forgotten_between_two_retries(void **state)
{
    (void)state;
    const struct operation *first = begin_with_a_write("{}");
    struct operation *again = story_operation("K", "A");
    again->predecessor = first;
    story_ask(again, 201, "{\"id\": 1, \"at\": 1}")->new_effects = 0;
    story_run(again, "2");
    story_ask(again, 201, "2");
    story_count(again, 1);
    assert_breaks("");
    story_ask(again, 201, "3");
    assert_breaks("same-answer");
}

static void a_job_that_runs_at_most_once_may_be_dropped(void **state)
{
    (void)state;
    story_begin("{}");
    struct operation *write = story_operation("K", "A");
    story_ask(write, 202, "1");
    story_count(write, 0);
    assert_breaks("success-applied");
    write->may_be_dropped = true;
    assert_breaks("");
    story_count(write, 2);
    assert_breaks("at-most-once");
}

static const char *judge_a_replay_after_retention(int status, const char *body, int effects)
{
    story_begin("{}");
    struct operation *first = story_operation("K", "A");
    story_ask(first, status, body);
    if (effects != UNCOUNTED)
        story_count(first, effects);
    struct operation *between = story_operation("K", "A");
    between->predecessor = first;
    story_count(between, 0);
    echo("K", "A")->predecessor = between;
    return story_broken_rules();
}

static void an_old_key_may_replay_an_answer_that_was_lost(void **state)
{
    (void)state;
    assert_string_equal(judge_a_replay_after_retention(0, "", 1), "");
    assert_string_equal(judge_a_replay_after_retention(0, "", UNCOUNTED), "");
    assert_string_equal(judge_a_replay_after_retention(0, "", 0), "success-applied");
    assert_string_equal(judge_a_replay_after_retention(201, "other", 1), "success-applied");
}

static void only_a_definite_refusal_must_be_unapplied(void **state)
{
    (void)state;
    static const struct {
        int status;
        const char *broken;
    } endings[] = {{400, "refusal-unapplied"}, {422, "refusal-unapplied"}, {500, ""}, {0, ""}};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        story_begin("{}");
        struct operation *write = story_operation("K", "A");
        story_ask(write, endings[i].status, "");
        story_ask(write, 400, "");
        story_count(write, 0);
        assert_breaks("");
        story_count(write, 1);
        assert_breaks(endings[i].broken);
    }
}

static void a_duplicate_is_not_blamed_for_the_winners_effect(void **state)
{
    (void)state;
    story_begin("{}");
    struct operation *write = story_operation("K", "A");
    struct attempt *loser = story_send(write);
    story_run(write, "1");
    story_answer(loser, 400, "");
    assert_breaks("");
}

static void a_retry_must_get_the_first_answer(void **state)
{
    (void)state;
    story_ask(begin_with_a_write("{}"), 201, "{\"id\": 1, \"at\": 2}");
    assert_breaks("same-answer");
    story_ask(begin_with_a_write("ignore: [/at]"), 201, "{\"id\": 1, \"at\": 2}");
    assert_breaks("");
    story_ask(begin_with_a_write("{}"), 503, "");
    assert_breaks("");
}

static void only_a_variant_or_a_deleted_write_may_be_refused_later(void **state)
{
    (void)state;
    struct operation *write = begin_with_a_write("{}");
    struct attempt *retry = story_ask(write, 422, "");
    assert_breaks("same-answer");
    retry->is_variant = true;
    assert_breaks("");
    retry->is_variant = false;
    write->deleted = true;
    assert_breaks("");
}

static const char *advice_for(int status, int new_effects, bool first_is_held, bool is_held)
{
    story_begin("{}");
    struct operation *write = story_operation("K", "A");
    story_answer(first_is_held ? story_hold(write) : story_send(write), 201, "{\"at\": 1}");
    struct attempt *retry = is_held ? story_hold(write) : story_send(write);
    story_answer(retry, status, "{\"at\": 2}");
    retry->new_effects = new_effects;
    assert_breaks("same-answer");
    return story_finding()->advice ? story_finding()->advice : "none";
}

static void ignore_is_advised_only_for_a_plain_replay(void **state)
{
    (void)state;
    assert_mentions(advice_for(201, 0, false, false), "ignore: [/at] ");
    assert_mentions(advice_for(200, 0, false, false), "ignore: [status, /at] ");
    assert_string_equal(advice_for(400, 0, false, false), "none");
    assert_string_equal(advice_for(201, 1, false, false), "none");
    assert_string_equal(advice_for(201, 0, true, false), "none");
    assert_string_equal(advice_for(201, 0, false, true), "none");
}

static void a_plain_retry_of_a_variant_may_be_refused(void **state)
{
    (void)state;
    story_begin("{}");
    struct operation *write = story_operation("K", "A");
    story_run(write, "1")->is_variant = true;
    story_ask(write, 422, "");
    assert_breaks("");
}

static void each_effect_that_is_doubled_is_a_finding(void **state)
{
    (void)state;
    story_begin("{}");
    struct operation *write = story_operation("K", "A");
    story_ask(write, 201, "1");
    story_count_each(write, "{notes: 1, mails: 2}");
    story_count_each(write, "{notes: 2, mails: 2}");
    assert_breaks("at-most-once at-most-once");
    assert_string_equal(story_finding()->about, "mails");
}

static void a_finding_says_what_happened(void **state)
{
    (void)state;
    struct operation *write = begin_with_a_write("{}");
    write->deleted = true;
    assert_breaks("");
    story_count(write, 2);
    assert_breaks("at-most-once");
    assert_string_equal(story_finding()->message, "a retry created again what had been deleted");

    write = begin_with_a_write("{}");
    story_count(write, 0);
    story_count(write, 1); /* a retry has made it again */
    assert_breaks("success-applied");
    assert_string_equal(story_finding()->message, "a write was answered 201, and was gone later");

    story_begin("{}");
    write = story_operation("K", "A");
    story_ask(write, 201, "1");
    story_count(write, 0);
    assert_breaks("success-applied");
    assert_string_equal(story_finding()->message,
                        "a write was answered 201, but was never applied");

    write = begin_with_a_write("{}");
    struct operation *other = echo(NULL, "B");
    assert_breaks("isolated success-applied");
    assert_string_equal(story_finding()->message, "one key got another's answer");
    other->key = write->key;
    write->key = NULL;
    assert_breaks("isolated success-applied");
    assert_string_equal(story_finding()->message, "one key got another's answer");
    json_decref(other->key);
    other->key = NULL;
    assert_breaks("isolated success-applied");
    assert_string_equal(story_finding()->message, "one request got another's answer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_replay_breaks_nothing),
        cmocka_unit_test(a_second_effect_breaks_at_most_once),
        cmocka_unit_test(each_effect_is_judged_alone),
        cmocka_unit_test(a_success_that_was_never_counted_is_not_judged),
        cmocka_unit_test(anothers_answer_is_not_a_success),
        cmocka_unit_test(a_key_may_outlive_its_retention),
        cmocka_unit_test(an_old_key_may_be_forgotten_between_two_retries),
        cmocka_unit_test(a_job_that_runs_at_most_once_may_be_dropped),
        cmocka_unit_test(an_old_key_may_replay_an_answer_that_was_lost),
        cmocka_unit_test(only_a_definite_refusal_must_be_unapplied),
        cmocka_unit_test(a_duplicate_is_not_blamed_for_the_winners_effect),
        cmocka_unit_test(a_retry_must_get_the_first_answer),
        cmocka_unit_test(only_a_variant_or_a_deleted_write_may_be_refused_later),
        cmocka_unit_test(ignore_is_advised_only_for_a_plain_replay),
        cmocka_unit_test(a_plain_retry_of_a_variant_may_be_refused),
        cmocka_unit_test(each_effect_that_is_doubled_is_a_finding),
        cmocka_unit_test(a_finding_says_what_happened),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
