/* The reference's other surfaces: editors, a provider, and tool calls. */
#include "tests/support/verdicts.h"

#define PARTIES "fixtures/subjects/leased/parties.idemrig.yaml"
#define MCP "fixtures/subjects/leased/mcp.idemrig.yaml"

static void the_reference_passes_with_editors_and_a_provider(void **state)
{
    (void)state;
    const struct run *run = RUN(.target = PARTIES, .options = "--strict");
    assert_exit(run, 0);
    assert_exactly(
        run, "pass",
        "control unknown-same-editor unknown-editor-gone unknown-restart unknown-stale-writer "
        "downstream-distinct downstream-kill downstream-lost-answer patch-acknowledged "
        "patch-awaited patch-scope patch-store-fails patch-unsettled publish-answers");
    assert_landed(
        run, "unknown-same-editor unknown-stale-writer downstream-kill downstream-lost-answer");
}

static void each_of_those_scenarios_goes_red(void **state)
{
    (void)state;
    const struct run *run = RUN(.command = "mutate", .target = PARTIES);
    assert_all_killed(run, 18);
    assert_reports(run, "/config/neverRed", "[]");
}

static void the_reference_passes_over_mcp(void **state)
{
    (void)state;
    assert_clean(RUN(.target = MCP), CORE " mcp-reuse mcp-hints tool-shares-key tool-failure");
}

static void every_scenario_goes_red_over_mcp(void **state)
{
    (void)state;
    const struct run *run = RUN(.command = "mutate", .target = MCP);
    assert_all_killed(run, 32);
    assert_reports(run, "/config/neverRed", "[]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_passes_with_editors_and_a_provider),
        cmocka_unit_test(each_of_those_scenarios_goes_red),
        cmocka_unit_test(the_reference_passes_over_mcp),
        cmocka_unit_test(every_scenario_goes_red_over_mcp),
    };
    return RUN_SYSTEM_TESTS(tests);
}
