/* What a target can say of a store that is running already: here a Redis that the test starts. */
#include "harness/base/memory.h"
#include "harness/process/port.h"
#include "tests/support/databases.h"

#include <stdlib.h>

#define EXTERNAL(settings) \
    "services: {db: {external: '127.0.0.1:{{env.OWN_PORT}}', " settings "}}\n"
#define REDIS_CLI "redis-cli -p $OWN_PORT "

/* Its keys, and their leases, are in the store. */
#define KEYS_THERE(settings) DATABASES_AT("redis://{{db.host}}:{{db.port}}") EXTERNAL(settings)

/* Its keys are in {{dir}}, and it only tells the store of each note. */
#define KEYS_HERE(settings)                               \
    NOTES_PROMISES NOTES_WRITE NOTES_EFFECTS NOTES_SERVER \
        "  env: {REDIS_PORT: '{{db.port}}'}\n" EXTERNAL(settings)

static int start_store(void **state)
{
    (void)state;
    struct port *port = must(port_reserve());
    char *number = text_format("%d", port->number);
    setenv("OWN_PORT", number, true);
    companion_start("exec redis-server --bind 127.0.0.1 --port $OWN_PORT --save '' >/dev/null");
    offspring_run("until " REDIS_CLI "ping >/dev/null 2>&1; do sleep 0.01; done");
    port_free(port);
    free(number);
    return 0;
}

static void only_a_disposable_store_gets_a_crowd(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES_PROMISES KEYS_THERE(""), .only = "replay,crowd");
    assert_exactly(run, "skip", "crowd");
    assert_says(run, "crowd", "advice", "disposable: true");
    offspring_run("test $(" REDIS_CLI "llen notes) -lt 200");

    assert_clean(RUN(.yaml = NOTES_PROMISES KEYS_THERE("disposable: true"), .only = "crowd"),
                 "crowd");
    offspring_run("test $(" REDIS_CLI "llen notes) -gt 2000");
}

static void only_a_disposable_store_gets_huge_numbers(void **state)
{
    (void)state;
#define WITH_NUMBER(settings)                                                \
    NOTES_EFFECTS                                                            \
    "write: {request: POST /notes, json: {text: {a: '{{marker}}', n: 5}}}\n" \
    "server:\n  run: exec " DATABASES_COMMAND                                \
    "\n  env: {PORT: '{{port}}', STORE_URL: 'redis://127.0.0.1:{{db.port}}'}\n" EXTERNAL(settings)
#define HAS_HUGE_NUMBER REDIS_CLI "lrange notes 0 -1 | grep -q 9007199254740993"
    assert_clean(RUN(.yaml = WITH_NUMBER(""), .only = "near-miss"), "near-miss");
    offspring_run("! " HAS_HUGE_NUMBER);
    assert_clean(RUN(.yaml = WITH_NUMBER("disposable: true"), .only = "near-miss"), "near-miss");
    offspring_run(HAS_HUGE_NUMBER);
}

static void reset_runs_before_the_migrations(void **state)
{
    (void)state;
#define RESETTING(command)                                                                        \
    NOTES_WRITE NOTES_EFFECTS NOTES_SERVER EXTERNAL("reset: '" command "'") "prepare: " REDIS_CLI \
                                                                            "incr tables\n"
    offspring_run(REDIS_CLI "set tables 5 >/dev/null");
    assert_clean(RUN(.yaml = RESETTING("redis-cli -p {{db.port}} flushall"), .only = "control"),
                 "control");
    offspring_run("test $(" REDIS_CLI "get tables) = 1");

    const struct run *run = RUN(.yaml = RESETTING("echo no such table; false"), .only = "control");
    assert_undecided(run, "control", "the `reset` of db failed");
    assert_printed(run, "no such table");
}

static void the_longest_wait_is_the_targets_to_set(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = KEYS_THERE("") "lease: 1s\nlongest_wait: 500ms",
                                .env = "LEASE=1", .only = "kill-takeover");
    assert_undecided(run, "kill-takeover", "the `longest_wait` is 500ms");
    assert_says(run, "kill-takeover", "advice", "longest_wait: ");
}

static void a_store_without_times_lets_the_clock_move(void **state)
{
    (void)state;
    assert_undecided(RUN(.yaml = KEYS_HERE(""), .traits = "Publishes", .only = "expiry"), "expiry",
                     "db keeps real time");
    const char *yaml = KEYS_HERE("holds_times: false");
    const struct run *run =
        RUN(.yaml = yaml, .traits = "Publishes", .only = "expiry,kill-takeover");
    assert_clean(run, "expiry kill-takeover");
    assert_landed(run, "kill-takeover");

    /* The retry is turned away with no call to the store, so its clock is not to blame. */
    assert_caught_only(RUN(.yaml = yaml, .traits = "Publishes,NoLease", .only = "kill-takeover"),
                       "kill-takeover", "recovers");
}

/* The server is correct, and the target is wrong: the claims expire by the store's clock. */
static void a_key_is_never_stuck_by_a_clock_that_stood_still(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES_PROMISES KEYS_THERE("holds_times: false"),
                                .only = "kill-takeover,kill-anywhere,expiry");
    assert_undecided(run, "kill-takeover", "does hold times");
    assert_undecided(run, "expiry", "does hold times");
    assert_says(run, "kill-takeover", "advice", "holds_times");

    run = RUN(.yaml = KEYS_THERE("holds_times: false"), .only = "kill-takeover");
    assert_undecided(run, "kill-takeover", "does hold times");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(only_a_disposable_store_gets_a_crowd, start_store),
        cmocka_unit_test_setup(only_a_disposable_store_gets_huge_numbers, start_store),
        cmocka_unit_test_setup(reset_runs_before_the_migrations, start_store),
        cmocka_unit_test_setup(the_longest_wait_is_the_targets_to_set, start_store),
        cmocka_unit_test_setup(a_store_without_times_lets_the_clock_move, start_store),
        cmocka_unit_test_setup(a_key_is_never_stuck_by_a_clock_that_stood_still, start_store),
    };
    return RUN_DATABASE_TESTS(tests);
}
