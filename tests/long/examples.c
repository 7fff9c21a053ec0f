/* The correct examples get nothing but `pass` and `skip`, whatever their runtime. */
#include "tests/support/offspring.h"
#include "tests/support/verdicts.h"

/* A whole check but for `crowd`, which takes a slow runtime longer than any other scenario. */
static const struct run *assert_correct(const char *target, const char *passing)
{
    const struct run *run = RUN(.target = target, .options = "--skip crowd");
    assert_clean(run, passing);
    assert_landed(run, "in-flight " KILLS " " STALE_WRITERS);
    return run;
}

static void python_on_sqlite(void **state)
{
    (void)state;
    assert_correct("examples/python-sqlite/idemrig.yaml",
                   CORE " expiry start-beside near-miss power-loss stale-writer-released");
}

static void python_in_one_transaction(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.target = "examples/python-sqlite/one-transaction.idemrig.yaml", .only = ON_CLAIMS);
    assert_clean(run, "replay in-flight burst kill-anywhere");
    assert_exactly(run, "skip", "kill-takeover kill-again " STALE_WRITERS);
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
    const struct run *run = assert_correct("examples/python-sqlite/minimal.idemrig.yaml",
                                           "replay in-flight burst " KILLS " " STALE_WRITERS);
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
    assert_verdict(run, "pass", CORE " expiry crowd start-beside near-miss power-loss upgrade");
}

static void java_on_redis(void **state)
{
    (void)state;
    const struct run *run = assert_correct("examples/java-redis/idemrig.yaml",
                                           CORE " expiry outage start-beside near-miss");
    assert_non_null(json_at(run->report, "/learned/lease"));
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
    };
    return RUN_SYSTEM_TESTS(tests);
}
