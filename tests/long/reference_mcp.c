/* The reference through its tool calls. */
#include "tests/support/verdicts.h"

#define MCP "fixtures/subjects/leased/mcp.idemrig.yaml"

static void the_reference_passes_over_mcp(void **state)
{
    (void)state;
    assert_clean(RUN(.target = MCP, .options = "--skip crowd"),
                 CORE " mcp-reuse mcp-hints tool-shares-key tool-failure");
}

static void every_scenario_goes_red_over_mcp(void **state)
{
    (void)state;
    const struct run *run = RUN(.command = "mutate", .target = MCP);
    assert_all_killed(run, 47);
    assert_reports(run, "/config/neverRed", "[]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_passes_over_mcp),
        cmocka_unit_test(every_scenario_goes_red_over_mcp),
    };
    return RUN_SYSTEM_TESTS(tests);
}
