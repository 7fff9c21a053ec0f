/* A check changes none of the user's data and calls nobody that the target does not name. */
#include "tests/support/notes.h"
#include "tests/support/offspring.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>

#define KEEPER_RUN \
    "PORT={{port}} DIR={{dir}} /usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/keeper.py\""
#define KEEPER_SERVER "server:\n  instances: 1\n  run: " KEEPER_RUN "\n"
#define KEEPER "retention: 24h\n" NOTES_WRITE NOTES_EFFECTS KEEPER_SERVER

#define LINE "'[\"old\", \"mine\"]'"
#define SQL(file, statements)                                                                      \
    "/usr/bin/python3 -c \"import sqlite3; sqlite3.connect('" file "').executescript('" statements \
    "')\""
#define FILL_DATABASE \
    "create table if not exists lines(line); insert into lines values(json_array(1, 2))"
#define USERS_DATABASE SQL("mine/notes.db", FILL_DATABASE)

#define LIST_MINE "find mine -type f -exec cksum {} + -o -print | sort"

/* Makes the user's files, in the folder "mine", and notes what they hold. */
static void make_mine(const char *command)
{
    char *whole = text_format("rm -rf mine && mkdir mine && %s && " LIST_MINE " > before", command);
    offspring_run(whole);
    free(whole);
}

static void assert_mine_unchanged(void)
{
    offspring_run(LIST_MINE " | diff before -");
}

static void assert_refused(const struct run *run, const char *advice)
{
    assert_mine_unchanged();
    assert_exit(run, 3);
    assert_int_equal(count_verdicts(run, "fail"), 0);
    assert_printed(run, "holds data from before this run");
    assert_printed(run, advice);
    assert_printed(run, "outside-data");
}

static void no_kind_of_store_is_changed(void **state)
{
    (void)state;
    static const char *const stores[][3] = {
        {USERS_DATABASE, "STORE=mine/notes.db", "STORE: \"{{dir}}/notes.db\""},
        {SQL("mine/notes.db", "pragma journal_mode=wal; " FILL_DATABASE), "STORE=mine/notes.db",
         "may_change: [\"mine/notes.db\"]"},
        {USERS_DATABASE " && ln -s notes.db mine/link", "STORE=mine/link",
         "may_change: [\"mine/notes.db\"]"},
        {"echo " LINE " > mine/app.log", "KIND=Appended STORE=mine/app.log",
         "may_change: [\"mine/app.log\"]"},
        {"echo " LINE " > mine/000001.log", "KIND=Segments STORE=mine", "STORE: \"{{dir}}\""},
        {"echo " LINE " > mine/notes.jsonl", "KIND=Rewritten STORE=mine/notes.jsonl",
         "may_change: [\"mine/notes.jsonl\"]"},
        {"echo " LINE " > mine/first.json", "KIND=Records STORE=mine", "may_change: [\"mine\"]"},
        {"echo words > mine/pages", "KIND=Mapped STORE=mine/pages", "may_change: [\"mine/pages\"]"},
    };
    for (size_t i = 0; i < sizeof stores / sizeof *stores; i++) {
        make_mine(stores[i][0]);
        assert_refused(RUN(.yaml = KEEPER, .env = stores[i][1], .only = "replay"), stores[i][2]);
    }
}

static void the_advised_lines_let_the_check_run(void **state)
{
    (void)state;
    make_mine(USERS_DATABASE);
    assert_clean(RUN(.yaml = KEEPER "  env: {STORE: \"{{dir}}/notes.db\"}",
                     .env = "STORE=mine/notes.db", .only = "replay"),
                 "replay");
    assert_mine_unchanged();
    assert_clean(RUN(.yaml = KEEPER "may_change: [\"mine/notes.db\"]", .env = "STORE=mine/notes.db",
                     .only = "replay"),
                 "replay");
    /* Consent is for one run: it does not make the file idemrig's. */
    offspring_run(LIST_MINE " > before");
    assert_refused(RUN(.yaml = KEEPER, .env = "STORE=mine/notes.db", .only = "replay"),
                   "may_change");
}

static void a_store_that_a_check_made_is_free_until_the_user_changes_it(void **state)
{
    (void)state;
    make_mine("true");
    for (int i = 0; i < 2; i++)
        assert_clean(RUN(.yaml = KEEPER, .env = "STORE=mine/notes.db", .only = "replay"), "replay");
    offspring_run(USERS_DATABASE " && " LIST_MINE " > before");
    assert_refused(RUN(.yaml = KEEPER, .env = "STORE=mine/notes.db", .only = "replay"),
                   "may_change");
}

static void a_file_of_effects_is_not_taken_for_a_log(void **state)
{
    (void)state;
    make_mine("echo old > mine/sent.txt");
    const char *yaml = NOTES_WRITE KEEPER_SERVER "effects: {file: mine/sent.txt}\n"
                                                 "before_each: f=mine/sent; echo new >> $f.txt";
    assert_refused(RUN(.yaml = yaml, .only = "replay"), "may_change: [\"mine/sent.txt\"]");
}

static void a_jump_makes_nothing_purge_the_users_data(void **state)
{
    (void)state;
    static const char *const habits[] = {"HABITS=sweeps", "HABITS=tidies-at-start"};
    const char *yaml =
        "retention: 24h\n" NOTES_WRITE NOTES_EFFECTS
        "server:\n  instances: 1\n  run: cd mine && " KEEPER_RUN "\nscenarios: later.yaml";
    typed_file("later.yaml",
               "title: A restart on another day\nwhy: To test the guard.\nfix: none\n"
               "steps:\n  - send: A\n  - clock: 13h\n  - restart: all\n  - send: B\n");
    for (size_t i = 0; i < sizeof habits / sizeof *habits; i++) {
        make_mine("date +%s > mine/trash.txt");
        assert_refused(RUN(.yaml = yaml, .env = habits[i], .only = "later"),
                       "may_change: [\"mine/trash.txt\"]");
    }
}

static void logs_caches_and_temporary_files_are_not_in_the_way(void **state)
{
    (void)state;
    offspring_run(
        "mkdir -p logs .cache var/cache && seq 30 | tee app.log app.log.1 both-ways.out "
        "logs/2020-01-01.txt > old.txt && echo 1 | tee server.pid .cache/count > var/cache/count");
    const struct run *run = RUN(.yaml = KEEPER, .env = "HABITS=keeps-house", .options = "--jobs 1",
                                .only = "replay,replay-restart,expiry");
    assert_clean(run, "replay replay-restart expiry");
    offspring_run(
        "for log in app.log app.log.1 both-ways.out logs/*; do cmp old.txt $log || exit; done");
    offspring_run("test $(cat .cache/count) -gt 1");
}

static void a_command_changes_only_what_it_spells_out(void **state)
{
    (void)state;
    typed_file("migrate.py", "import os, sqlite3\n"
                             "sqlite3.connect(os.environ['OLD']).execute('drop table lines')\n");
    typed_file("reset.sh", "cat \"$OLD\" > /dev/null; rm \"$OLD\"\n");
    static const char *const targets[] = {KEEPER "prepare: /usr/bin/python3 migrate.py",
                                          KEEPER "prepare: sh reset.sh",
                                          KEEPER "before_each: sh reset.sh"};
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++) {
        make_mine(USERS_DATABASE);
        assert_refused(RUN(.yaml = targets[i], .env = "OLD=mine/notes.db", .only = "replay"),
                       "may_change: [\"mine/notes.db\"]");
    }
    assert_clean(RUN(.yaml = KEEPER "prepare: rm -f mine/*.db", .env = "STORE=mine/notes.db",
                     .only = "replay"),
                 "replay");

    typed_file("build.sh", "echo new > mine/program\n");
    make_mine("echo old > mine/program");
    assert_clean(RUN(.yaml = KEEPER "prepare: sh build.sh", .only = "replay"), "replay");
    offspring_run("grep -q new mine/program");
}

#define CALLS_TRAP KEEPER "  env: {ELSEWHERE: '{{env.TRAP_PORT}}'}\n"

static void an_undeclared_address_is_not_called(void **state)
{
    (void)state;
    int trap = trap_open();
    char *line = text_format("external: \"127.0.0.1:%s\"", getenv("TRAP_PORT"));
    const struct run *run =
        RUN(.yaml = CALLS_TRAP, .env = "HABITS=calls-at-start", .only = "replay");
    assert_exit(run, 3);
    assert_printed(run, line);
    assert_says(run, "control", "code", "outside-address");
    static const char *const in_writes[] = {"HABITS=calls-in-write", "HABITS=notifies"};
    for (size_t i = 0; i < 2; i++) {
        run = RUN(.yaml = CALLS_TRAP, .env = in_writes[i], .only = "replay");
        assert_undecided(run, "control", "tried to connect");
        assert_says(run, "control", "advice", line);
    }
    run = RUN(.yaml = CALLS_TRAP, .env = "HABITS=reports", .only = "replay");
    assert_clean(run, "replay");
    assert_printed(run, line);
    assert_false(trap_was_sprung(trap));
    free(line);

    trap = trap_open();
    assert_clean(
        RUN(.yaml = CALLS_TRAP "services: {store: {external: 'localhost:{{env.TRAP_PORT}}'}}",
            .env = "HABITS=calls-at-start", .only = "replay"),
        "replay");
    assert_true(trap_was_sprung(trap));
}

static int open_unix_trap(void)
{
    struct sockaddr_un address = {AF_UNIX, "mine/store.sock"};
    int trap = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    make_mine("true");
    assert_int_equal(bind(trap, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(trap, SOMAXCONN), 0);
    return trap;
}

static void nor_is_an_undeclared_unix_socket(void **state)
{
    (void)state;
    const char *env = "HABITS=calls-at-start ELSEWHERE=mine/store.sock";
    int trap = open_unix_trap();
    const struct run *run = RUN(.yaml = KEEPER, .env = env, .only = "replay");
    assert_false(trap_was_sprung(trap));
    assert_exit(run, 3);
    assert_printed(run, "external: \"mine/store.sock\"");

    trap = open_unix_trap();
    assert_clean(RUN(.yaml = KEEPER "services: {store: {external: mine/store.sock}}", .env = env,
                     .only = "replay"),
                 "replay");
    assert_true(trap_was_sprung(trap));
}

#define CALL_PORT "/usr/bin/python3 -S call.py"

static void a_command_calls_what_it_spells_out(void **state)
{
    (void)state;
    typed_file("call.py",
               "import os, socket\n"
               "socket.create_connection(('127.0.0.1', int(os.environ['TRAP_PORT'])))\n");
    int trap = trap_open();
    const struct run *run = RUN(.yaml = KEEPER "prepare: " CALL_PORT, .only = "replay");
    assert_exit(run, 3);
    assert_printed(run, "external:");
    assert_exit(RUN(.yaml = KEEPER "before_each: " CALL_PORT, .only = "replay"), 3);
    assert_false(trap_was_sprung(trap));

    trap = trap_open();
    assert_clean(RUN(.yaml = KEEPER "prepare: " CALL_PORT " {{env.TRAP_PORT}}\n"
                                    "before_each: " CALL_PORT " $TRAP_PORT",
                     .only = "replay"),
                 "replay");
    assert_true(trap_was_sprung(trap));
}

static void without_ptrace_the_kernel_guards(void **state)
{
    (void)state;
    make_mine(USERS_DATABASE);
    assert_exit(
        RUN(.yaml = KEEPER, .env = "STORE=mine/notes.db", .only = "expiry", .without_ptrace = true),
        3);
    assert_mine_unchanged();

    int trap = trap_open();
    const struct run *run = RUN(.yaml = CALLS_TRAP, .env = "HABITS=calls-at-start",
                                .only = "replay", .without_ptrace = true);
    assert_false(trap_was_sprung(trap));
    assert_exit(run, 3);
    assert_printed(run, "connect only to its `services`");
}

static void the_clock_stays_while_a_process_cannot_be_guarded(void **state)
{
    (void)state;
    offspring_run("cp \"$REPOSITORY/tests/subjects/keeper.py\" . && echo old > trash.txt");
    const char *yaml =
        "retention: 24h\n" NOTES_WRITE NOTES_EFFECTS
        "server: {instances: 1, run: 'PORT={{port}} DIR={{dir}} /usr/bin/python3 -BS keeper.py'}";
    const struct run *run =
        RUN(.yaml = yaml, .env = "HABITS=hides,sweeps", .only = "expiry", .unprivileged = true);
    assert_undecided(run, "expiry", "CAP_SYS_PTRACE");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_kind_of_store_is_changed),
        cmocka_unit_test(the_advised_lines_let_the_check_run),
        cmocka_unit_test(a_store_that_a_check_made_is_free_until_the_user_changes_it),
        cmocka_unit_test(a_file_of_effects_is_not_taken_for_a_log),
        cmocka_unit_test(a_jump_makes_nothing_purge_the_users_data),
        cmocka_unit_test(logs_caches_and_temporary_files_are_not_in_the_way),
        cmocka_unit_test(a_command_changes_only_what_it_spells_out),
        cmocka_unit_test(an_undeclared_address_is_not_called),
        cmocka_unit_test(nor_is_an_undeclared_unix_socket),
        cmocka_unit_test(a_command_calls_what_it_spells_out),
        cmocka_unit_test(without_ptrace_the_kernel_guards),
        cmocka_unit_test(the_clock_stays_while_a_process_cannot_be_guarded),
    };
    return RUN_SYSTEM_TESTS(tests);
}
