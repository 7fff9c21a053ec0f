/* The correct examples get nothing but `pass` and `skip`, whatever their runtime. */
#include "tests/support/offspring.h"
#include "tests/support/verdicts.h"

#define KILLS "kill-takeover kill-anywhere"
#define STALE_WRITERS "stale-writer-completed stale-writer-pending"
#define ON_CLAIMS "replay,in-flight,burst,kill-*,stale-writer-*"

static const struct run *assert_survives_faults(const char *target, const char *only)
{
    const struct run *run = RUN(.target = target, .only = only);
    assert_clean(run, "replay in-flight burst " KILLS " " STALE_WRITERS);
    assert_landed(run, "in-flight " KILLS " " STALE_WRITERS);
    return run;
}

static void python_on_sqlite(void **state)
{
    (void)state;
    const struct run *run = assert_survives_faults("examples/python-sqlite/idemrig.yaml", NULL);
    assert_verdict(run, "pass", CORE " expiry");
}

static void python_in_one_transaction(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.target = "examples/python-sqlite/one-transaction.idemrig.yaml", .only = ON_CLAIMS);
    assert_clean(run, "replay in-flight burst kill-anywhere");
    assert_exactly(run, "skip", "kill-takeover " STALE_WRITERS);
}

static void python_with_a_heartbeat(void **state)
{
    (void)state;
    assert_survives_faults("examples/python-sqlite/heartbeat.idemrig.yaml", ON_CLAIMS);
}

static void python_in_forked_workers(void **state)
{
    (void)state;
    assert_survives_faults("examples/python-sqlite/gunicorn.idemrig.yaml", ON_CLAIMS);
}

static void three_settings_are_enough(void **state)
{
    (void)state;
    const struct run *run =
        assert_survives_faults("examples/python-sqlite/minimal.idemrig.yaml", NULL);
    expect(run, count_verdicts(run, "pass") >= 20, "at least twenty scenarios to run");
    assert_reports(run, "/learned/lease", "about 30s");
    assert_reports(run, "/learned/retention", "about 24h");
    assert_printed(run, "about 30s");
    assert_verdict(run, "skip", "tenant-scope");
    assert_says(run, "tenant-scope", "reason", "`tenants`");
    assert_says(run, "tenant-scope", "advice", "tenants: [");
}

static void static_go(void **state)
{
    (void)state;
    offspring_run("! readelf -l \"$REPOSITORY/examples/go-journal/build/server\" | grep INTERP");
    const struct run *run = assert_survives_faults("examples/go-journal/idemrig.yaml", NULL);
    assert_verdict(run, "pass", CORE " expiry");
}

static void java_on_redis(void **state)
{
    (void)state;
    const struct run *run = assert_survives_faults("examples/java-redis/idemrig.yaml", NULL);
    assert_verdict(run, "pass", CORE " expiry outage");
    assert_non_null(json_at(run->report, "/learned/lease"));
}

static void the_shop(void **state)
{
    (void)state;
    const struct run *run = assert_survives_faults("examples/shop/idemrig.yaml", ON_CLAIMS
                                                   ",reuse,refusal-release,expiry,tenant-scope");
    assert_verdict(run, "pass", CORE " expiry tenant-scope");
}

static void temporal(void **state)
{
    (void)state;
    offspring_run("test \"$(wc -l < \"$REPOSITORY/examples/temporal/idemrig.yaml\")\" -le 35");
    const struct run *run = RUN(.target = "examples/temporal/idemrig.yaml",
                                .only = "replay,reuse,in-flight,kill-anywhere");
    assert_clean(run, "replay reuse in-flight kill-anywhere");
    assert_landed(run, "in-flight kill-anywhere");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(python_on_sqlite),
        cmocka_unit_test(python_in_one_transaction),
        cmocka_unit_test(python_with_a_heartbeat),
        cmocka_unit_test(python_in_forked_workers),
        cmocka_unit_test(three_settings_are_enough),
        cmocka_unit_test(static_go),
        cmocka_unit_test(java_on_redis),
        cmocka_unit_test(the_shop),
        cmocka_unit_test(temporal),
    };
    return RUN_SYSTEM_TESTS(tests);
}
