/* Every named mutant dies, and on the reference every scenario has been red. */
#include "tests/support/verdicts.h"

static const struct run *assert_mutants_die(const char *target, size_t least)
{
    const struct run *run = RUN(.command = "mutate", .target = target);
    assert_all_killed(run, least);
    assert_reports(run, "/schemaVersion", "'2'");
    return run;
}

static void on_the_reference_with_sqlite(void **state)
{
    (void)state;
    const struct run *run = assert_mutants_die("fixtures/subjects/leased/idemrig.yaml", 40);
    assert_reports(run, "/config/neverRed", "[]");
}

static void on_the_reference_with_postgresql(void **state)
{
    (void)state;
    const struct run *run =
        assert_mutants_die("fixtures/subjects/leased/postgres.idemrig.yaml", 40);
    assert_reports(run, "/config/neverRed", "[]");
}

static void on_python(void **state)
{
    (void)state;
    const struct run *run = assert_mutants_die("examples/python-sqlite/idemrig.yaml", 6);
    assert_true(json_has_text(json_object_get(mutant_of(run, "no-token-check"), "killedBy"),
                              "stale-writer-completed"));
}

static void on_go(void **state)
{
    (void)state;
    assert_mutants_die("examples/go-journal/idemrig.yaml", 6);
}

static void on_java(void **state)
{
    (void)state;
    assert_mutants_die("examples/java-redis/idemrig.yaml", 6);
}

static void on_the_shop(void **state)
{
    (void)state;
    assert_mutants_die("examples/shop/idemrig.yaml", 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_the_reference_with_sqlite),
        cmocka_unit_test(on_the_reference_with_postgresql),
        cmocka_unit_test(on_python),
        cmocka_unit_test(on_go),
        cmocka_unit_test(on_java),
        cmocka_unit_test(on_the_shop),
    };
    return RUN_SYSTEM_TESTS(tests);
}
