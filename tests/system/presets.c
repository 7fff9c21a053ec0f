/* Finding and starting a preset's store. tests/long/presets.c puts each store through faults. */
#include "tests/support/databases.h"

#define ON_REDIS NOTES_PROMISES ON_PRESET("use: redis")

static void a_store_takes_one_line(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = ON_REDIS, .only = "kill-takeover", .unprivileged = true);
    assert_clean(run, "kill-takeover");
    assert_landed(run, "kill-takeover");
    assert_caught(RUN(.yaml = ON_REDIS, .traits = "WritesApart", .only = "kill-anywhere"),
                  "kill-anywhere", "at-most-once");
}

/* The second migration would fail if the first one's tables were there. */
static void two_of_one_preset_have_their_own_data(void **state)
{
    (void)state;
    const char *yaml = NOTES_PROMISES NOTES_WRITE NOTES_EFFECTS NOTES_SERVER
        "services: {one: {use: postgres}, two: {use: postgres}}\n"
        "prepare:\n"
        "  - STORE_URL={{one.url}} " DATABASES_COMMAND " migrate\n"
        "  - STORE_URL={{two.url}} " DATABASES_COMMAND " migrate\n";
    assert_clean(RUN(.yaml = yaml, .only = "control"), "control");
}

static void arguments_reach_the_store(void **state)
{
    (void)state;
    const char *yaml =
        "setup: {run: 'redis-cli -u {{db.url}} config get databases', matches: '7'}\n" ON_PRESET(
            "use: redis, args: --databases 7");
    assert_clean(RUN(.yaml = yaml, .only = "control"), "control");

    const struct run *run =
        RUN(.yaml = ON_PRESET("use: redis, args: --banana 1"), .only = "control");
    assert_undecided(run, "control", "db did not start");
    assert_printed(run, "banana");
}

static void a_missing_store_gets_its_install_command(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = ON_REDIS, .only = "control", .env = "PATH=/nowhere CONDA_PREFIX=/nowhere");
    assert_undecided(run, "control", "the service db needs Redis, which was not found");
    assert_printed(run, "apt-get install redis-server");
}

static void a_store_is_found_in_the_conda_environment(void **state)
{
    (void)state;
    offspring_run(
        "mkdir -p \"it's/bin\" && ln -s /usr/bin/redis-server \"it's/bin/valkey-server\"");
    assert_clean(RUN(.yaml = ON_REDIS, .only = "control", .env = "PATH=/nowhere CONDA_PREFIX=it's"),
                 "control");
}

static void commands_find_the_clients_beside_the_store(void **state)
{
    (void)state;
    const char *yaml = NOTES_PROMISES NOTES_WRITE NOTES_EFFECTS NOTES_SERVER
        "services: {db: {use: postgres}}\n"
        "setup: {run: 'command -v psql', matches: ^/usr/lib/postgresql/}\n";
    assert_clean(RUN(.yaml = yaml, .only = "control", .env = "PATH=/usr/bin:/bin"), "control");
}

/* A stand-in for initdb counts its runs. `upgrade` starts a world of its own. */
static void first_files_are_made_once_in_a_run(void **state)
{
    (void)state;
    offspring_run("mkdir -m 777 counting && cd counting && bin=$(pg_config --bindir) && "
                  "ln -s \"$bin/postgres\" . && "
                  "printf '#!/bin/sh\\nmktemp \"%s/run.XXXXXX\"\\nexec %s/initdb \"$@\"\\n' "
                  "\"$PWD\" \"$bin\" >initdb && chmod 755 initdb");
    const char *yaml = NOTES_PROMISES NOTES_WRITE NOTES_EFFECTS NOTES_SERVER
        "  previous: {env: {OLD: 1}}\nservices: {db: {use: postgres}}\n";
    assert_clean(RUN(.yaml = yaml, .only = "upgrade", .env = "PATH=counting:/usr/bin:/bin"),
                 "upgrade");
    offspring_run("test $(ls counting/run.* | wc -l) = 1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_store_takes_one_line),
        cmocka_unit_test(two_of_one_preset_have_their_own_data),
        cmocka_unit_test(arguments_reach_the_store),
        cmocka_unit_test(a_missing_store_gets_its_install_command),
        cmocka_unit_test(a_store_is_found_in_the_conda_environment),
        cmocka_unit_test(commands_find_the_clients_beside_the_store),
        cmocka_unit_test(first_files_are_made_once_in_a_run),
    };
    return RUN_DATABASE_TESTS(tests);
}
