#include "harness/world/guard.h"
#include "harness/supervisor/file_names.h"
#include "harness/supervisor/mentions.h"
#include "tests/support/notes.h"
#include "tests/support/offspring.h"
#include "tests/support/supervised.h"

#include <stdlib.h>
#include <sys/stat.h>

static struct supervisor *supervisor(void)
{
    return loop_supervisor(supervised_loop());
}

/* The probes' folder stands for the scratch folder, and all beside it is the user's. */
static void arm(const char *project)
{
    const char *scratch = kept_text(text_format("%s/work", project));
    mkdir(scratch, 0700);
    guard_arm(supervisor(), &(struct guard_terms){project, scratch, NULL});
}

static void start_program(const char *command, const char *victim, enum step_fate fate)
{
    supervised_start(command, victim, fate)->role = ROLE_PROGRAM;
}

static void a_refused_connection_is_a_step_and_is_counted(void **state)
{
    int trap = trap_open();
    arm(*state);
    for (int i = 0; i < 2; i++) {
        start_program(PROBE("call_out") " 2>&1 | tail -1", "connect",
                      i ? STEP_SEEMS_FAILED : STEP_GOES);
        assert_mentions(supervised_finish(), "ConnectionRefusedError");
        assert_string_equal(supervised_steps(), "connect");
    }
    assert_false(trap_was_sprung(trap));
    const char *address = kept_text(text_format("127.0.0.1:%s", getenv("TRAP_PORT")));
    assert_int_equal(guard_find_address(supervised_loop(), address)->count, 2);
    assert_null(guard_verdict(supervised_loop()));

    guard_note_start(supervisor(), false);
    assert_string_equal(guard_verdict(supervised_loop())->subject, address);
    arm(*state);
    assert_null(guard_verdict(supervised_loop()));
}

static void a_socket_that_is_not_there_or_is_its_own_is_no_refusal(void **state)
{
    arm(*state);
    size_t before = guard_refused_addresses(supervised_loop())->count;
    start_program(CALL("send_much") " 2>&1 | tail -1", NULL, STEP_GOES);
    assert_mentions(supervised_finish(), "FileNotFoundError");
    start_program(PROBE("call_itself"), NULL, STEP_GOES);
    supervised_finish();
    assert_int_equal(guard_refused_addresses(supervised_loop())->count, before);
}

/* A refusal of data is final, so this comes after the other tests of the guard. */
static void no_call_changes_a_file_of_the_users(void **state)
{
    offspring_run("mkdir mine && echo precious > mine/data && stat -c '%a %y %s' mine/data > was");
    arm(*state);
    start_program(CALL("change_each_way"), NULL, STEP_GOES);
    assert_string_equal(supervised_finish(), "sendfile\n");
    assert_int_equal(guard_verdict(supervised_loop())->kind, REFUSED_DATA);
    offspring_run("stat -c '%a %y %s' mine/data | diff was - && grep -qx precious mine/data");
}

static void caches_are_known_only_below_the_project(void **state)
{
    (void)state;
    assert_true(path_is_cache("/home/ann/shop/app/__pycache__/app.pyc", "/home/ann/shop"));
    assert_true(path_is_cache("/home/ann/.cache/go-build/00/a", "/home/ann/shop"));
    assert_true(path_is_cache("/home/ann/shop/route-cache.json", "/home/ann/shop"));
    assert_false(path_is_cache("/home/ann/.cache/shop/notes.json", "/home/ann/.cache/shop"));
    assert_false(path_is_cache("/srv/cache-service/notes.json", "/home/ann/shop"));
    assert_false(path_is_cache("/home/ann/shop/cache.db-wal", "/home/ann/shop"));
    assert_false(path_is_cache("/home/ann/shop/geocaches.json", "/home/ann/shop"));
}

static void records_are_known_by_the_pattern_of_their_names(void **state)
{
    (void)state;
    assert_true(names_have_same_pattern("note-1.json", "note-27.json"));
    assert_true(names_have_same_pattern("7.json", "3f2a1b9c-abcd-4e21-9a77-0c1d2e3f4a5b.json"));
    assert_false(names_have_same_pattern("note-1.json", "package.json"));
    assert_false(name_is_generated("db.sqlite3"));
    assert_true(name_is_generated("app.log.1"));
}

static void a_command_spells_out_only_its_own_words(void **state)
{
    (void)state;
    assert_true(command_mentions_path(": >'data/a.db'", "/shop", "/shop/data/a.db", false));
    assert_true(command_mentions_path("rm -r data/", "/shop", "/shop/data/a.db", true));
    assert_false(command_mentions_path("cd data && ./reset .", "/shop", "/shop/data/a.db", true));
    assert_true(text_mentions_address("psql -p5433", "127.0.0.1:5433"));
    assert_true(text_mentions_address("psql postgres://localhost/shop", "127.0.0.1:5432"));
    assert_false(text_mentions_address("psql -p 15433", "127.0.0.1:5433"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_connection_is_a_step_and_is_counted),
        cmocka_unit_test(a_socket_that_is_not_there_or_is_its_own_is_no_refusal),
        cmocka_unit_test(no_call_changes_a_file_of_the_users),
        cmocka_unit_test(caches_are_known_only_below_the_project),
        cmocka_unit_test(records_are_known_by_the_pattern_of_their_names),
        cmocka_unit_test(a_command_spells_out_only_its_own_words),
    };
    return cmocka_run_group_tests(tests, supervised_enter, supervised_leave);
}
