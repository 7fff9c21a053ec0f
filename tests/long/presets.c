/* Each preset under a server that uses the store's own client library. */
#include "tests/support/databases.h"

#include <stdlib.h>
#include <unistd.h>

struct store {
    const char *target;
    const char *fetched; /* its folder in build/tools, if it is not Debian's */
    bool hangs_under_faketime;
};

/*
 * The variable that leads to the store, or NULL if none is needed. A fetched one is linked into the
 * tests' folder, where any user can reach it.
 */
static const char *locate(const struct store *store)
{
    static char variable[128];
    if (!store->fetched)
        return NULL;
    setenv("STORE", store->fetched, true);
    snprintf(variable, sizeof variable, "build/tools/%s", store->fetched);
    if (access(in_repository(variable), F_OK) != 0)
        skip();
    offspring_run("from=$REPOSITORY/build/tools/$STORE; "
                  "test -d $STORE || cp -Rl \"$from\" . 2>/dev/null || cp -Rf \"$from\" .");
    snprintf(variable, sizeof variable, "PATH=%s/bin:/usr/bin:/bin", store->fetched);
    return variable;
}

static const struct run *check(void **state, struct invocation how, const char *more)
{
    const struct store *store = *state;
    how.env = locate(store);
    char *yaml = text_format("%s%s", store->target, more);
    how.yaml = yaml;
    const struct run *run = run_finish(run_start(&how));
    free(yaml);
    return run;
}

#define FAULTS "kill-anywhere,stale-writer-completed"

static void tells_servers_apart(void **state)
{
    const struct run *run = check(state, (struct invocation){.only = FAULTS}, NOTES_PROMISES);
    assert_clean(run, "kill-anywhere stale-writer-completed");
    assert_landed(run, "kill-anywhere stale-writer-completed");

    run =
        check(state, (struct invocation){.only = FAULTS, .traits = "WritesApart"}, NOTES_PROMISES);
    assert_caught(run, "kill-anywhere", "at-most-once");
    assert_caught(run, "stale-writer-completed", "at-most-once");
}

static void outlives_kills_and_power_cuts_without_root(void **state)
{
    struct invocation how = {.only = "service-restart,power-loss", .unprivileged = true};
    const struct run *run = check(state, how, NOTES_PROMISES);
    assert_clean(run, "service-restart power-loss");
    assert_landed(run, "service-restart power-loss");
}

/* The key expires by the store's clock, so that must have moved. The jumps add up to 13 years. */
static void outlives_long_jumps(void **state)
{
    struct buffer scenario = {0};
    buffer_printf(&scenario, "title: t\nwhy: w\nfix: f\ncases:\n");
    for (int i = 0; i < 12; i++)
        buffer_printf(&scenario, "  - steps: [{send: A}, {clock: 400d}, "
                                 "{send: B, expect: runs, rule: recovers}]\n");
    typed_file("years.yaml", scenario.data);
    buffer_release(&scenario);
    struct invocation how = {.only = "years"};
    assert_clean(check(state, how, NOTES_PROMISES "scenarios: years.yaml\n"), "years");
}

static void starts_without_ptrace(void **state)
{
    const struct store *store = *state;
    struct invocation how = {.only = store->hangs_under_faketime ? "replay" : "expiry",
                             .without_ptrace = true};
    assert_clean(check(state, how, NOTES_PROMISES), how.only);
}

/* cmocka would give every test the group's state in place of its own, so that is kept here. */
static void *group_state;

static int enter(void **state)
{
    (void)state;
    return databases_enter(&group_state);
}

static int leave(void **state)
{
    (void)state;
    return typed_files_leave(&group_state);
}

#define TEST_OF(store, test)                         \
    {                                                \
#store "_" #test, test, NULL, NULL, &(store) \
    }
#define TESTS_OF(store)                                             \
    TEST_OF(store, tells_servers_apart),                            \
        TEST_OF(store, outlives_kills_and_power_cuts_without_root), \
        TEST_OF(store, outlives_long_jumps), TEST_OF(store, starts_without_ptrace)

int main(void)
{
    static struct store redis = {
        .target = ON_PRESET("use: redis, args: --appendonly yes --appendfsync always")};
    static struct store postgres = {.target = ON_PRESET("use: postgres")};
    static struct store mariadb = {.target = ON_PRESET("use: mysql")};
    static struct store mysql = {.target = ON_PRESET("use: mysql"), .fetched = "mysql"};
    static struct store mongodb = {
        .target = ON_PRESET("use: mongodb"), .fetched = "mongodb", .hangs_under_faketime = true};
    const struct CMUnitTest tests[] = {
        TESTS_OF(redis), TESTS_OF(postgres), TESTS_OF(mariadb), TESTS_OF(mysql), TESTS_OF(mongodb),
    };
    run_choose_tests();
    return cmocka_run_group_tests(tests, enter, leave);
}
