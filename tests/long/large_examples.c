/* The two examples whose servers take seconds to start. */
#include "tests/support/offspring.h"
#include "tests/support/verdicts.h"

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
    assert_exactly(run, "pass", "control replay reuse kill-anywhere");
    assert_undecided(run, "in-flight", "serves no rival");
    assert_landed(run, "in-flight kill-anywhere");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shop),
        cmocka_unit_test(temporal),
    };
    return RUN_SYSTEM_TESTS(tests);
}
