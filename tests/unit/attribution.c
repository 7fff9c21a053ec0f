/* Whose an effect is, when several operations show in one total. */
#include "harness/judge/attribution.h"
#include "tests/support/story.h"

#include <math.h>

static struct accounts accounts;
static struct operation *one, *other;
static moment counted;

static int begin(void **state)
{
    (void)state;
    story_begin("{}");
    accounts_release(&accounts);
    accounts_open(&accounts, one = story_operation("K", "A"));
    accounts_open(&accounts, other = story_operation("L", "B"));
    counted = 0;
    return 0;
}

static void grow_under(const char *marker, double growth)
{
    accounts_credit(&accounts, story_history(), counted, marker, growth);
    counted = ++story_history()->now;
}

static void grow(double growth)
{
    grow_under(NULL, growth);
}

#define assert_balances(first, second)                                        \
    do {                                                                      \
        assert_float_equal(accounts_balance(&accounts, one), first, 1e-6);    \
        assert_float_equal(accounts_balance(&accounts, other), second, 1e-6); \
    } while (0)

static void growth_goes_to_whoever_was_at_work_since_the_last_count(void **state)
{
    (void)state;
    story_ask(one, 201, "{}");
    grow(1);
    story_ask(other, 201, "{}");
    grow(1);
    assert_balances(1, 1);
    story_ask(one, 201, "{}");
    grow(1);
    assert_balances(2, 1);
}

static void each_success_gets_its_effect_before_any_gets_two(void **state)
{
    (void)state;
    story_ask(one, 201, "{}");
    story_ask(other, 201, "{}");
    grow(3);
    assert_balances(1, 2);
}

static void a_surplus_goes_to_a_success_and_not_to_a_refusal(void **state)
{
    (void)state;
    story_ask(one, 201, "{}");
    story_ask(other, 422, "{}");
    grow(2);
    assert_balances(2, 0);
}

static void a_success_that_is_owed_an_effect_must_have_been_at_work(void **state)
{
    (void)state;
    story_ask(one, 201, "{}");
    grow(0);
    story_ask(other, 500, "{}");
    grow(1);
    assert_balances(0, 1);
}

static void a_held_request_writes_only_before_its_hold_and_after_its_release(void **state)
{
    (void)state;
    struct attempt *held = story_hold(one);
    grow(1);
    story_ask(other, 500, "{}");
    grow(1);
    assert_balances(1, 1);
    story_release(held);
    grow(1);
    assert_balances(2, 1);
}

static void a_request_that_was_held_after_its_answer_may_still_write(void **state)
{
    (void)state;
    struct attempt *attempt = story_ask(one, 500, "{}");
    grow(0);
    story_pause(attempt);
    grow(1);
    story_release(attempt);
    grow(1);
    assert_balances(2, 0);
}

static void an_effect_that_nobody_explains_goes_to_the_latest(void **state)
{
    (void)state;
    story_ask(one, 201, "{}");
    grow(1);
    grow(1);
    assert_balances(1, 1);
}

static void the_same_request_by_another_route_is_not_held_against_anybody(void **state)
{
    (void)state;
    struct operation *stranger = story_operation("M", "A");
    stranger->values = json_incref(yaml("marker: mk1"));
    story_ask(stranger, 201, "{}");
    grow_under("mk1", 1);
    assert_balances(0, 0);
    assert_true(isnan(accounts_balance(&accounts, stranger)));
    story_ask(stranger, 201, "{}");
    grow(1);
    assert_balances(0, 0);
    story_ask(stranger, 201, "{}");
    grow_under("mk2", 1);
    assert_balances(0, 1);
}

static void a_loss_falls_on_the_latest_write_first(void **state)
{
    (void)state;
    accounts_open(&accounts, one); /* again, which does not make it the latest */
    story_ask(one, 201, "{}");
    story_ask(other, 201, "{}");
    grow(2);
    accounts_debit(&accounts, 1.5);
    assert_balances(0.5, 0);
    assert_ptr_equal(accounts_first(&accounts), one);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(growth_goes_to_whoever_was_at_work_since_the_last_count, begin),
        cmocka_unit_test_setup(each_success_gets_its_effect_before_any_gets_two, begin),
        cmocka_unit_test_setup(a_surplus_goes_to_a_success_and_not_to_a_refusal, begin),
        cmocka_unit_test_setup(a_success_that_is_owed_an_effect_must_have_been_at_work, begin),
        cmocka_unit_test_setup(a_held_request_writes_only_before_its_hold_and_after_its_release,
                               begin),
        cmocka_unit_test_setup(a_request_that_was_held_after_its_answer_may_still_write, begin),
        cmocka_unit_test_setup(an_effect_that_nobody_explains_goes_to_the_latest, begin),
        cmocka_unit_test_setup(the_same_request_by_another_route_is_not_held_against_anybody,
                               begin),
        cmocka_unit_test_setup(a_loss_falls_on_the_latest_write_first, begin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
