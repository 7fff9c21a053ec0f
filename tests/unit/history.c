/* What a history records, and how its timeline reads. */
#include "tests/support/story.h"

#define assert_timeline(lines) \
    assert_value_is(kept(timeline_to_json(&story_history()->timeline)), "[" lines "]")
#define POST "actor: A, text: POST /notes"

static struct operation *begin(void)
{
    story_begin("{}");
    return story_operation("K", "first");
}

static void an_answer_and_its_count_share_the_requests_line(void **state)
{
    (void)state;
    struct operation *write = begin();
    story_run(write, "1");
    story_ask(write, 201, "1");
    story_count(write, 1);
    assert_timeline("{" POST ", answer: '201', effects: '1'}, "
                    "{" POST ", answer: '201', effects: '1'}");
}

static bool has_outlived(const struct operation *operation, int now_s)
{
    return history_has_outlived(story_history(), operation, 30000,
                                operation->began_ms + now_s * INT64_C(1000));
}

static void a_retention_does_not_pass_while_the_operation_is_unfinished(void **state)
{
    (void)state;
    struct operation *write = begin();
    struct attempt *slow = story_hold(write);
    story_count(write, 0);
    assert_false(has_outlived(write, 35));
    story_kill(slow);
    assert_false(has_outlived(write, 29));
    assert_true(has_outlived(write, 30));
    story_ask(write, 409, "");
    assert_false(has_outlived(write, 35));

    story_wait(35);
    story_run(write, "1");
    assert_false(has_outlived(write, 60));
    assert_true(has_outlived(write, 66));
}

static void a_late_answer_gets_a_line_of_its_own(void **state)
{
    (void)state;
    struct operation *write = begin();
    struct attempt *first = story_send(write);
    struct attempt *second = story_send(write);
    assert_int_equal(second->line, 1);
    story_answer(second, 409, "");
    story_answer(first, 0, "");
    assert_int_equal(first->line, 2);
    struct attempt *third = story_send(write);
    history_tell(story_history(), NULL, "clock +%ds", 5);
    story_answer(third, 201, "");
    assert_timeline("{" POST "}, {" POST ", answer: '409'}, "
                    "{actor: A, text: ends, answer: no answer}, {" POST "}, {text: clock +5s}, "
                    "{actor: A, text: is answered, answer: '201'}");
}

static void a_crowd_has_one_line(void **state)
{
    (void)state;
    struct operation *write = begin();
    history_tell(story_history(), NULL, "two at once");
    story_answer(story_attempt(NULL, write), 201, "");
    story_answer(story_attempt(NULL, write), 409, "");
    story_count_each(write, "{order: 1, charge: 2}");
    assert_timeline("{text: two at once, effects: 'order 1, charge 2'}");
}

static void a_count_out_of_place_is_told_only_if_it_changed(void **state)
{
    (void)state;
    struct operation *write = begin();
    story_count(write, 0);
    struct operation *other = story_operation("L", "second");
    story_send(other);
    story_count(write, 0);
    story_count(write, 1);
    story_count(story_operation("M", "third"), 1);
    assert_timeline("{" POST "}, {text: request first is counted, effects: '1'}, "
                    "{text: request third is counted, effects: '1'}");
}

static void a_count_follows_the_actor_of_the_last_line(void **state)
{
    (void)state;
    struct operation *write = begin();
    story_send(write);
    history_tell(story_history(), "B", "PUT");
    story_attempt("B", story_operation("L", "second"));
    history_tell(story_history(), "A", "released");
    story_count(write, 1);
    story_count(write, 2);
    assert_timeline("{" POST "}, {actor: B, text: PUT}, {actor: A, text: released, effects: '1'}, "
                    "{text: request first is counted, effects: '2'}");
}

static void attempts_are_found_by_name_and_by_first_answer(void **state)
{
    (void)state;
    struct operation *write = begin();
    assert_null(history_first_success(story_history(), write));
    struct attempt *slow = story_send(write);
    struct attempt *quick = story_ask(write, 201, "1");
    story_answer(slow, 201, "1");
    struct attempt *last = story_ask(write, 201, "1");
    assert_ptr_equal(history_first_success(story_history(), write), quick);
    assert_ptr_equal(history_find_attempt(story_history(), "A"), last);
    assert_null(history_find_attempt(story_history(), "B"));
}

static void an_echo_is_another_operations_equal_success(void **state)
{
    (void)state;
    const json_t *settings = yaml("ignore: [status]");
    struct operation *write = begin();
    struct operation *other = story_operation("L", "second");
    const struct attempt *attempt = story_ask(write, 201, "1");
    story_ask(other, 400, "1");
    story_ask(other, 201, "2");
    assert_null(history_find_echo(story_history(), settings, attempt));
    const struct attempt *echo = story_ask(other, 201, "1");
    assert_ptr_equal(history_find_echo(story_history(), settings, attempt), echo);
}

static void a_hold_lies_strictly_between_its_moments(void **state)
{
    (void)state;
    struct standstill first = {.from = 2, .to = 4}, second = {.from = 6};
    const struct attempt attempt = {.standstills = {(void *[]){&first, &second}, 2, 2}};
    assert_null(attempt_held_at(&attempt, 2));
    assert_ptr_equal(attempt_held_at(&attempt, 3), &first);
    assert_null(attempt_held_at(&attempt, 4));
    assert_null(attempt_held_at(&attempt, 5));
    assert_ptr_equal(attempt_held_at(&attempt, 9), &second);
    assert_null(attempt_held_at(&(struct attempt){0}, 9));
}

static void a_write_without_a_key_shares_it_only_with_itself(void **state)
{
    (void)state;
    const struct operation one = {.tenant = 1};
    const struct operation other = one;
    assert_true(operations_share_key(&one, &one));
    assert_false(operations_share_key(&one, &other));
}

static void the_highest_count_stands_for_all(void **state)
{
    (void)state;
    assert_int_equal(effects_most(yaml("{a: 1, b: 3, c: 0}")), 3);
    assert_int_equal(effects_most(NULL), UNCOUNTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_answer_and_its_count_share_the_requests_line),
        cmocka_unit_test(a_retention_does_not_pass_while_the_operation_is_unfinished),
        cmocka_unit_test(a_late_answer_gets_a_line_of_its_own),
        cmocka_unit_test(a_crowd_has_one_line),
        cmocka_unit_test(a_count_out_of_place_is_told_only_if_it_changed),
        cmocka_unit_test(a_count_follows_the_actor_of_the_last_line),
        cmocka_unit_test(attempts_are_found_by_name_and_by_first_answer),
        cmocka_unit_test(an_echo_is_another_operations_equal_success),
        cmocka_unit_test(a_hold_lies_strictly_between_its_moments),
        cmocka_unit_test(a_write_without_a_key_shares_it_only_with_itself),
        cmocka_unit_test(the_highest_count_stands_for_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
