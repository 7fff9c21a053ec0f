/* What each revision of MCP asks of a client over HTTP. tests/long/mcp_sdk.c has the real SDK. */
#include "tests/support/notes.h"

#define STATUS(number) "{equals: {/result/structuredContent/status: " #number "}}"
#define TOOLS                                                                           \
    NOTES_PROMISES                                                                      \
    "key: {json: /params/arguments/key}\n"                                              \
    "answers: {in_flight: " STATUS(409) ", reused: " STATUS(                            \
        422) "}\n"                                                                      \
             "server:\n  mcp: /mcp\n  run: PORT={{port}} DIR={{dir}} "                  \
             "/usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/mcp_sessions.py\"\n"    \
             "write: {tool: add, arguments: {text: '{{marker}}', place: {floor: 3}}}\n" \
             "effects: {tool: list}\n"

static void a_new_session_follows_a_404(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = TOOLS, .traits = "EndsSessions", .only = "burst,kill-takeover"),
                 "burst kill-takeover");
    assert_told_apart(TOOLS, "EndsSessions");
}

static void what_is_sent_in_mid_call_is_signed(void **state)
{
    (void)state;
    const char *yaml = TOOLS "sign: 'echo X-Digest: $(sha256sum | cut -c1-64)'\n";
    assert_clean(RUN(.yaml = yaml, .traits = "Signed,EndsSessions", .only = "reuse"), "reuse");
    assert_clean(RUN(.yaml = yaml, .traits = "Signed,Pings", .only = "disconnect"), "disconnect");
}

static void a_server_that_keeps_no_session_is_not_asked_for_ever(void **state)
{
    (void)state;
    assert_undecided(RUN(.yaml = TOOLS, .traits = "KnowsNoSession", .only = "control"), "control",
                     "404");
}

static void pings_are_answered(void **state)
{
    (void)state;
    assert_told_apart(TOOLS, "Pings");
}

static void hanging_up_sends_the_cancellation(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = TOOLS, .only = "disconnect"), "disconnect");
    assert_caught(RUN(.yaml = TOOLS, .traits = "ForgetsCancelled", .only = "disconnect"),
                  "disconnect", "at-most-once");
}

static void the_stateless_revision_needs_no_setting(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = TOOLS, .traits = "Stateless",
                     .only = "key-invalid,equivalent-request,disconnect"),
                 "key-invalid equivalent-request disconnect");
    assert_caught(
        RUN(.yaml = TOOLS, .traits = "NoToken,Stateless", .only = "stale-writer-completed"),
        "stale-writer-completed", "at-most-once");
}

static void an_unknown_revision_is_named(void **state)
{
    (void)state;
    assert_undecided(RUN(.yaml = TOOLS, .traits = "FromTheFuture", .only = "control"), "control",
                     "offers [\"2099-01-01\"]");
}

static void a_request_for_input_is_no_success(void **state)
{
    (void)state;
    assert_undecided(RUN(.yaml = TOOLS, .traits = "AsksForInput", .only = "control"), "control",
                     "input_required");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_session_follows_a_404),
        cmocka_unit_test(what_is_sent_in_mid_call_is_signed),
        cmocka_unit_test(a_server_that_keeps_no_session_is_not_asked_for_ever),
        cmocka_unit_test(pings_are_answered),
        cmocka_unit_test(hanging_up_sends_the_cancellation),
        cmocka_unit_test(the_stateless_revision_needs_no_setting),
        cmocka_unit_test(an_unknown_revision_is_named),
        cmocka_unit_test(a_request_for_input_is_no_success),
    };
    return RUN_SYSTEM_TESTS(tests);
}
