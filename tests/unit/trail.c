/* How steps form stretches, and at which of them a fault is worth trying. */
#include "harness/faults/trail.h"
#include "harness/base/text.h"
#include "tests/support/values.h"

#include <stdlib.h>
#include <string.h>

static struct trail trail;

/*
 * Steps with commas between, each as KIND OBJECT DETAIL. A leading `+` says that an exclusive lock
 * is held.
 */
static void walk(const char *steps)
{
    char *words = text_copy(steps);
    for (char *rest = words, *one; (one = strsep(&rest, ","));) {
        one += strspn(one, " ");
        bool is_locked = *one == '+';
        one += is_locked;
        struct path_step step = {.kind = step_kind_from_name(strsep(&one, " ")),
                                 .object = text_intern(one ? strsep(&one, " ") : ""),
                                 .name = text_intern("the answer")};
        step.detail = text_intern(one ? one : "");
        trail_add(&trail, &step,
                  (struct circumstances){is_locked, !text_starts(step.object, "tmp"),
                                         text_is(step.detail, "COMMIT")});
    }
    free(words);
}

static void follow(const char *steps)
{
    trail_release(&trail);
    walk(steps);
}

static void assert_suggests(enum upset upset, const char *wanted)
{
    struct buffer names = {0};
    for (size_t i = 0; i < trail.count; i++)
        if (trail_suggests(&trail, i, upset)) {
            struct until until = trail.waypoints[i].until;
            buffer_printf(&names, "%s%s %d", names.size ? ", " : "", until.name, until.nth);
            if (until.after_writes)
                buffer_printf(&names, " after %d", until.after_writes);
        }
    assert_string_equal(buffer_text(&names), wanted);
    buffer_release(&names);
}

#define READ "lock db shared, unlock db, "
#define COMMIT                                                                                     \
    "lock db shared, lock db, +write wal, +write wal, +write wal, +fsync wal, +unlock db, unlock " \
    "db, "

static void all_under_one_lock_is_one_stretch(void **state)
{
    (void)state;
    follow(READ COMMIT COMMIT "answer");
    assert_suggests(UPSET_HOLD, "lock db 2, lock db 1 after 1");
    assert_suggests(UPSET_FAIL, "write wal 1, write wal 1 after 1, the answer 1");
    assert_suggests(UPSET_LOSE, "fsync wal 1, fsync wal 1 after 1");
    assert_suggests(UPSET_KILL, "lock db 1 after 1");
}

static void another_read_does_not_move_a_step_across_a_write(void **state)
{
    (void)state;
    follow(READ COMMIT "lock db shared");
    struct until after_claim = trail.waypoints[trail.count - 1].until;
    follow(READ READ "lock db shared");
    assert_false(trail_has_reached(&trail, after_claim));
    follow(READ READ COMMIT "lock db shared");
    assert_true(trail_has_reached(&trail, after_claim));
    assert_true(trail_has_reached(&trail, (struct until){after_claim.name, .nth = 4}));
}

static void locks_that_lead_up_to_another_do_not_shift_the_names(void **state)
{
    (void)state;
    follow("lock db, +unlock db, " READ "lock db, +unlock db, " COMMIT COMMIT "answer");
    assert_suggests(UPSET_HOLD, "lock db 2, lock db 1 after 1");
    follow("lock db shared, lock db shared, unlock db, lock db, +write db, +unlock db, answer");
    assert_suggests(UPSET_HOLD, "lock db 1");
}

static void a_look_and_a_write_under_two_locks_can_be_parted(void **state)
{
    (void)state;
    follow("lock log, +unlock log, lock log, +write log, +unlock log, answer");
    assert_suggests(UPSET_HOLD, "lock log 2");
    follow("lock log shared, write log, unlock log, answer");
    assert_suggests(UPSET_HOLD, "write log 1");
}

static void two_files_under_one_lock_can_be_parted_by_a_fault(void **state)
{
    (void)state;
    follow("lock gate, +write notes, +fsync notes, +write keys, +fsync keys, +unlock gate, answer");
    assert_suggests(UPSET_FAIL, "write notes 1, write keys 1, the answer 1");
    assert_suggests(UPSET_KILL, "write keys 1");
    assert_suggests(UPSET_LOSE, "fsync keys 1");
}

static void a_transaction_is_entered_only_after_a_read(void **state)
{
    (void)state;
    follow("send pg INSERT, send pg BEGIN, send pg INSERT, send pg SELECT, send pg UPDATE, "
           "send pg COMMIT, send pg DELETE, answer");
    assert_suggests(UPSET_HOLD, "pg: BEGIN 1, pg: UPDATE 1, pg: DELETE 1");
    assert_suggests(UPSET_FAIL,
                    "pg: INSERT 1, pg: INSERT 1 after 1, pg: COMMIT 1, pg: DELETE 1, the answer 1");
    assert_suggests(UPSET_LOSE, "pg: INSERT 1, pg: COMMIT 1, pg: DELETE 1");
    assert_suggests(UPSET_KILL, "pg: BEGIN 1, pg: DELETE 1");
}

static void a_call_elsewhere_within_a_transaction_is_a_place_of_its_own(void **state)
{
    (void)state;
    follow("send pg BEGIN, send pg INSERT, send bank POST, send pg COMMIT, answer");
    assert_suggests(UPSET_HOLD, "bank: POST 1, pg: COMMIT 1");
}

static void names_count_afresh_in_each_turn_and_a_failure_ends_a_transaction(void **state)
{
    (void)state;
    follow("send pg BEGIN, send pg UPDATE");
    trail_begin_turn(&trail, true);
    walk("send pg UPDATE, send pg, create tmp7f3a");
    assert_suggests(UPSET_HOLD, "pg: UPDATE 1, a call to pg 1, create * 1");
}

static void only_what_can_really_happen_is_allowed(void **state)
{
    (void)state;
    follow("lock db, +write db, +fsync db, +remove db, answer");
    for (size_t i = 0; i < trail.count; i++) {
        enum step_kind kind = trail.waypoints[i].kind;
        assert_int_equal(trail_allows(&trail, i, UPSET_FAIL),
                         kind != STEP_LOCK && kind != STEP_REMOVE);
        assert_int_equal(trail_allows(&trail, i, UPSET_LOSE), kind == STEP_SYNC);
        assert_true(trail_allows(&trail, i, UPSET_HOLD) && trail_allows(&trail, i, UPSET_KILL));
        assert_int_equal(trail_ends_write(&trail, i), kind == STEP_REMOVE);
    }
    assert_true(trail_writes_in(&trail, 0, 2));
    assert_false(trail_writes_in(&trail, 2, 3));
}

static int release(void **state)
{
    (void)state;
    trail_release(&trail);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_under_one_lock_is_one_stretch),
        cmocka_unit_test(another_read_does_not_move_a_step_across_a_write),
        cmocka_unit_test(locks_that_lead_up_to_another_do_not_shift_the_names),
        cmocka_unit_test(a_look_and_a_write_under_two_locks_can_be_parted),
        cmocka_unit_test(two_files_under_one_lock_can_be_parted_by_a_fault),
        cmocka_unit_test(a_transaction_is_entered_only_after_a_read),
        cmocka_unit_test(a_call_elsewhere_within_a_transaction_is_a_place_of_its_own),
        cmocka_unit_test(names_count_afresh_in_each_turn_and_a_failure_ends_a_transaction),
        cmocka_unit_test(only_what_can_really_happen_is_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, release);
}
