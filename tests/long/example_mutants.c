/* Every named mutant of each example dies. */
#include "tests/long/killers.h"

/* An example has too few mutants to turn every scenario red, which `--only` does not ask. */
static const struct run *assert_mutants_die(const char *target)
{
    const struct run *run = RUN(.command = "mutate", .target = target, .only = "*");
    assert_all_killed(run, 6);
    return run;
}

static void in_go(void **state)
{
    (void)state;
    const struct run *run = assert_mutants_die("examples/go-journal/idemrig.yaml");
    assert_killed_by(run, "key-digest-changed", "upgrade");
}

static void in_python(void **state)
{
    (void)state;
    const struct run *run = assert_mutants_die("examples/python-sqlite/idemrig.yaml");
    assert_killed_by(run, "no-token-check", "stale-writer-completed");
}

static void in_java(void **state)
{
    (void)state;
    const struct run *run = assert_mutants_die("examples/java-redis/idemrig.yaml");
    assert_killed_by(run, "currency-not-compared", "near-miss");
}

static void in_java_with_a_heartbeat(void **state)
{
    (void)state;
    const struct run *run = RUN(.command = "mutate", .only = "*",
                                .target = "examples/java-redis/heartbeat.idemrig.yaml");
    assert_all_killed(run, 1);
    assert_killed_by(run, "renewed-once", "slow-holder");
}

static void in_java_with_a_replica(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.command = "mutate", .only = "*", .target = "examples/java-redis/replica.idemrig.yaml");
    assert_all_killed(run, 1);
    assert_killed_by(run, "keys-read-from-replica", "replica-lag");
}

static void in_the_shop(void **state)
{
    (void)state;
    const struct run *run = assert_mutants_die("examples/shop/idemrig.yaml");
    assert_killed_by(run, "charge-outside-transaction", "stale-writer-completed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_go),
        cmocka_unit_test(in_python),
        cmocka_unit_test(in_java),
        cmocka_unit_test(in_java_with_a_heartbeat),
        cmocka_unit_test(in_java_with_a_replica),
        cmocka_unit_test(in_the_shop),
    };
    return RUN_SYSTEM_TESTS(tests);
}
