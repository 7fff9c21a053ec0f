/* A server that breaks the protocol is told so, with the line, and never passes. */
#include "tests/support/verdicts.h"

#define TARGET(rudeness)                                                              \
    "key: {json: /params/_idem}\n"                                                    \
    "server:\n"                                                                       \
    "  run: /usr/bin/python3 {{env.REPOSITORY}}/tests/subjects/rude_mcp.py " rudeness \
    " {{dir}}/notes\n"                                                                \
    "  mcp: stdio\n"                                                                  \
    "  instances: 1\n"                                                                \
    "write: {tool: add, arguments: {text: '{{marker}}'}}\n"                           \
    "effects: {file: '{{dir}}/notes'}\n"

static void assert_told(const struct run *run, const char *reason, const char *line)
{
    assert_undecided(run, "control", reason);
    assert_printed(run, line);
    assert_exactly(run, "pass", "");
}

static void a_banner_at_the_start(void **state)
{
    (void)state;
    assert_told(RUN(.yaml = TARGET("banner")), "not JSON-RPC", "Listening on stdio");
}

static void a_log_line_among_the_answers(void **state)
{
    (void)state;
    assert_told(RUN(.yaml = TARGET("chatter")), "not JSON-RPC", "saved a note");
}

static void the_wrong_id(void **state)
{
    (void)state;
    assert_told(RUN(.yaml = TARGET("wrong-id")), "wrong id", "\"elsewhere\"");
}

static void an_exit_half_way(void **state)
{
    (void)state;
    assert_told(RUN(.yaml = TARGET("exit")), "exited with status 1", "out of cheese");
}

static void a_revision_that_is_yet_to_come(void **state)
{
    (void)state;
    assert_told(RUN(.yaml = TARGET("future")), "refused MCP's revisions", "2099-01-01");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_banner_at_the_start),
        cmocka_unit_test(a_log_line_among_the_answers),
        cmocka_unit_test(the_wrong_id),
        cmocka_unit_test(an_exit_half_way),
        cmocka_unit_test(a_revision_that_is_yet_to_come),
    };
    return RUN_SYSTEM_TESTS(tests);
}
