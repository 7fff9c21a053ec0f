/* Every named mutant of the reference dies, and every single expectation has been red. */
#include "tests/support/verdicts.h"

static void assert_every_expectation_goes_red(const char *target)
{
    const struct run *run = RUN(.command = "mutate", .target = target);
    assert_all_killed(run, 60);
    assert_reports(run, "/schemaVersion", "'2'");
    assert_reports(run, "/config/neverRed", "[]");
    assert_reports(run, "/config/expectations/neverRed", "[]");
}

static void on_sqlite(void **state)
{
    (void)state;
    assert_every_expectation_goes_red("fixtures/subjects/leased/idemrig.yaml");
}

static void on_postgresql(void **state)
{
    (void)state;
    assert_every_expectation_goes_red("fixtures/subjects/leased/postgres.idemrig.yaml");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_sqlite),
        cmocka_unit_test(on_postgresql),
    };
    return RUN_SYSTEM_TESTS(tests);
}
