/* The server's store is restarted in mid-request, takes a checkpoint, or has a replica behind. */
#include "tests/support/system_targets.h"

#define ON_REDIS ON_NOTES SERVER("stores.py", REDIS_ENV)
#define DURABLE ON_REDIS REDIS_WITH("--appendonly yes")

#define REPLICATED                                                                            \
    ON_NOTES SERVER("stores.py", REDIS_ENV "REPLICA_PORT: '{{replica.port}}'")                \
        REDIS_WITH("--repl-diskless-sync-delay 0") "  replica:\n    run: " REDIS_COMMAND      \
                                                   " --dbfilename replica.rdb"                \
                                                   " --replicaof 127.0.0.1 {{redis.port}}\n"  \
                                                   "    ready: {run: 'redis-cli -p {{port}} " \
                                                   "info', matches: 'master_link_status:up'}\n"

static void a_transaction_does_not_outlive_its_connection(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = DURABLE, .traits = "GoesOnAfterReconnecting", .only = "service-restart");
    assert_caught_only(run, "service-restart", "at-most-once");
    assert_printed(run, "redis is killed and started again");
    assert_withstood(RUN(.yaml = DURABLE, .only = "service-restart"), "service-restart");
}

static void a_set_up_before_exec_runs_only_once(void **state)
{
    (void)state;
    const char *yaml = ON_REDIS "services:\n  redis:\n    run: mkdir {{dir}}/data && " REDIS_COMMAND
                                "/data --appendonly yes\n";
    assert_withstood(RUN(.yaml = yaml, .only = "service-restart"), "service-restart");
}

static void a_store_that_keeps_nothing_and_has_no_replica_is_spared(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = ON_REDIS REDIS, .only = "replay,service-restart,replica-lag");
    assert_clean(run, "replay");
    assert_exactly(run, "skip", "service-restart replica-lag");
}

static void a_key_must_be_looked_up_on_the_primary(void **state)
{
    (void)state;
    assert_caught(RUN(.yaml = REPLICATED, .traits = "AsksOnlyReplica", .only = "replica-lag"),
                  "replica-lag", "at-most-once");
    assert_withstood(RUN(.yaml = REPLICATED, .traits = "AsksReplicaFirst", .only = "replica-lag"),
                     "replica-lag");
}

/* Or a kill that is aimed past so many writes would land one write early. */
static void a_checkpoint_is_not_one_of_an_attempts_writes(void **state)
{
    (void)state;
    const char *yaml = "lease: 60s\n" ON_NOTES SERVER("tables.py", "");
    const struct run *run =
        RUN(.yaml = yaml, .traits = "CheckpointsAtTakeover", .only = "kill-again");
    assert_clean(run, "kill-again");
    assert_reports(run, "/scenarios/1/landed", "1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_transaction_does_not_outlive_its_connection),
        cmocka_unit_test(a_set_up_before_exec_runs_only_once),
        cmocka_unit_test(a_store_that_keeps_nothing_and_has_no_replica_is_spared),
        cmocka_unit_test(a_key_must_be_looked_up_on_the_primary),
        cmocka_unit_test(a_checkpoint_is_not_one_of_an_attempts_writes),
    };
    return RUN_SYSTEM_TESTS(tests);
}
