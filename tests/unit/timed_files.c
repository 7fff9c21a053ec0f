/* Which files have times that could matter, and when a stat need not stop. */
#include "harness/supervisor/timed_files.h"
#include "harness/base/memory.h"
#include "harness/supervisor/clock.h"
#include "tests/support/supervised.h"

#define PYTHON "/usr/bin/python3 -BS -c "
#define DATABASE                                                                         \
    PYTHON "\"import sqlite3; sqlite3.connect('a.db').executescript('CREATE TABLE t(a);" \
           "PRAGMA journal_mode=WAL; INSERT INTO t VALUES (1)')\""

static struct supervisor *supervisor(void)
{
    return loop_supervisor(supervised_loop());
}

static const char *run(const char *command)
{
    supervised_start(command, NULL, STEP_GOES);
    return supervised_finish();
}

static void a_database_is_not_timed_and_nor_is_what_is_only_read(void **state)
{
    (void)state;
    supervisor_skip_stats(supervisor(), true);
    run(DATABASE "; cat /etc/passwd > /dev/null");
    assert_false(supervisor_has_met_timed_file(supervisor()));
    assert_false(supervisor_has_shown_real_times(supervisor()));
}

static void any_other_change_is(void **state)
{
    static const char moving_a_database[] = DATABASE "; mv a.db b.db; rm b.db";
    static const char *const changes[] = {"echo > a", "mkdir a",      "ln -s b a",
                                          "touch .",  "echo > a-wal", moving_a_database};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        supervised_renew(state);
        run(changes[i]);
        assert_true(supervisor_has_met_timed_file(supervisor()));
        assert_false(supervisor_has_shown_real_times(supervisor()));
    }
}

static void real_times_are_shown_only_until_such_a_file_is_met(void **state)
{
    (void)state;
    static const char hours_old[] = "echo > a; echo $((($(date +%s) - $(stat -c %Y a)) / 3000))";
    supervisor_skip_stats(supervisor(), true);
    supervisor_jump(supervisor(), 3600000, 0);
    assert_string_equal(run(hours_old), "1\n");
    assert_true(supervisor_has_shown_real_times(supervisor()));
    assert_string_equal(run(hours_old), "0\n");
}

#define ALONE(test) cmocka_unit_test_setup(test, supervised_renew)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ALONE(a_database_is_not_timed_and_nor_is_what_is_only_read),
        ALONE(any_other_change_is),
        ALONE(real_times_are_shown_only_until_such_a_file_is_met),
    };
    return cmocka_run_group_tests(tests, supervised_enter, supervised_leave);
}
