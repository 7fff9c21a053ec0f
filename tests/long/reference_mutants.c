/* Every named mutant of the reference dies, and every single expectation has been red. */
#include "tests/support/verdicts.h"

#define SQLITE "fixtures/subjects/leased/idemrig.yaml"

static void assert_every_expectation_goes_red(const char *target)
{
    const struct run *run = RUN(.command = "mutate", .target = target);
    assert_all_killed(run, 78);
    assert_reports(run, "/schemaVersion", "'2'");
    assert_reports(run, "/config/neverRed", "[]");
    assert_reports(run, "/config/expectations/neverRed", "[]");
}

static void on_sqlite(void **state)
{
    (void)state;
    assert_every_expectation_goes_red(SQLITE);
}

static void on_postgresql(void **state)
{
    (void)state;
    assert_every_expectation_goes_red("fixtures/subjects/leased/postgres.idemrig.yaml");
}

/* Stale entries in the set-aside file would end the run before any mutant is tried. */
static void a_sample_of_generated_mutants_is_detected(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.command = "mutate", .target = SQLITE, .options = "--generated --sample 24");
    const json_t *score = json_at(run->report, "/config/score");
    expect(run, member_integer(score, "detected") >= 18, "at least 18 to be detected");
    expect(run, member_integer(score, "missed") <= 1, "at most one to be missed");
    assert_reports(run, "/config/score/stale", "0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_sqlite),
        cmocka_unit_test(on_postgresql),
        cmocka_unit_test(a_sample_of_generated_mutants_is_detected),
    };
    return RUN_SYSTEM_TESTS(tests);
}
