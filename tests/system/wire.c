/* Hosts, compression, large numbers and MCP sessions: none may make a correct server fail. */
#include "tests/support/notes.h"

#include <curl/curl.h>

#define WIRE                                     \
    "lease: 60s\nretention: 24h\n"               \
    "server:\n  run: PORT={{port}} DIR={{dir}} " \
    "/usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/wire.py\"\n"
#define WRITE_WITH(headers) \
    "write: {request: POST /notes, headers: {" headers "}, json: {text: '{{marker}}'}}\n"
#define WIDE_IDS \
    WIRE NOTES_WRITE "effects: {request: GET /notes, select: /notes}\nignore: [/served]\n"

static void instances_share_a_host_across_kills_and_restarts(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = WIRE WRITE_WITH("Origin: 'http://127.0.0.1:{{port}}'") NOTES_EFFECTS,
                     .traits = "UrlInFingerprint", .only = "replay,replay-restart,kill-takeover"),
                 "replay replay-restart kill-takeover");
}

/* A key with a NUL in it is sent around libcurl, ahead of the other headers. */
static void a_raw_header_goes_under_the_same_host(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = WIRE NOTES_WRITE NOTES_EFFECTS, .traits = "UrlInFingerprint",
                     .only = "key-invalid"),
                 "key-invalid");
}

static void the_host_that_a_target_names_is_kept(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = WIRE WRITE_WITH("host: 'notes.test:80'") NOTES_EFFECTS,
                     .traits = "UrlInFingerprint", .env = "NAME=notes.test", .only = "replay"),
                 "replay");
}

static void a_server_that_wants_its_own_port_gets_it(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = WIRE NOTES_WRITE NOTES_EFFECTS, .traits = "OwnHostOnly",
                     .only = "replay,replay-restart,burst"),
                 "replay replay-restart burst");
}

static void a_refusal_that_is_not_about_the_host_is_what_is_shown(void **state)
{
    (void)state;
    assert_printed(RUN(.yaml = WIRE NOTES_WRITE NOTES_EFFECTS, .traits = "RefusesAndKeepsKey",
                       .only = "control"),
                   "a title is required");
}

static void links_to_the_shared_host_can_be_followed(void **state)
{
    (void)state;
    const char *yaml =
        WIRE NOTES_WRITE "before_each:\n"
                         "  - {request: GET /, capture: {link: {header: Location}}}\n"
                         "  - {request: 'GET {{link}}'}\n"
                         "  - {run: 'curl -sf --noproxy 127.0.0.1 {{link}}', matches: notes}\n"
                         "effects: {request: GET /notes, select: /notes, next: /next}\n";
    assert_clean(RUN(.yaml = yaml, .traits = "AbsoluteLinks", .only = "replay"), "replay");
}

static void answers_are_decoded_unasked(void **state)
{
    (void)state;
    assert_clean(
        RUN(.yaml = WIRE NOTES_WRITE NOTES_EFFECTS, .traits = "Compressed", .only = "replay,burst"),
        "replay burst");
}

/* libcurl 7 can be told to take such a body as it is, and libcurl 8.14 cannot. */
static void an_unknown_coding_is_never_a_finding(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = WIRE NOTES_WRITE NOTES_EFFECTS, .traits = "CharsetAsCoding", .only = "replay");
    if (run->status == 0 || curl_version_info(CURLVERSION_NOW)->version_num < 0x080000)
        assert_clean(run, "replay");
    else
        assert_undecided(run, "control", "Content-Encoding this libcurl does not know");
}

static void the_limit_of_an_answer_holds_after_decoding(void **state)
{
    (void)state;
    assert_undecided(
        RUN(.yaml = WIRE NOTES_WRITE NOTES_EFFECTS, .traits = "Bomb", .only = "control"), "control",
        "past 64 MiB");
}

static void large_ids_are_compared_digit_for_digit(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = WIDE_IDS, .traits = "WideIds", .only = "replay"), "replay");
    assert_caught_only(RUN(.yaml = WIDE_IDS, .traits = "WideIds,RoundedReplay", .only = "replay"),
                       "replay", "same-answer");
}

static void each_caller_has_its_own_signed_handshake(void **state)
{
    (void)state;
    const char *yaml = WIRE "  mcp: /mcp\n"
                            "tenants: [north, south]\n"
                            "sign: 'echo X-Digest: $(sha256sum | cut -c1-64)'\n"
                            "ignore: [/result/structuredContent/served]\n"
                            "write:\n"
                            "  tool: add\n"
                            "  arguments: {text: '{{marker}}'}\n"
                            "  headers: {X-Team: '{{tenant}}', X-Op: '{{op.uuid}}'}\n"
                            "effects: {tool: list, headers: {X-Team: '{{tenant}}'}}\n";
    assert_clean(RUN(.yaml = yaml, .traits = "Tools,WideIds", .only = "replay*,tenant-scope"),
                 "replay replay-restart tenant-scope");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instances_share_a_host_across_kills_and_restarts),
        cmocka_unit_test(a_raw_header_goes_under_the_same_host),
        cmocka_unit_test(the_host_that_a_target_names_is_kept),
        cmocka_unit_test(a_server_that_wants_its_own_port_gets_it),
        cmocka_unit_test(a_refusal_that_is_not_about_the_host_is_what_is_shown),
        cmocka_unit_test(links_to_the_shared_host_can_be_followed),
        cmocka_unit_test(answers_are_decoded_unasked),
        cmocka_unit_test(an_unknown_coding_is_never_a_finding),
        cmocka_unit_test(the_limit_of_an_answer_holds_after_decoding),
        cmocka_unit_test(large_ids_are_compared_digit_for_digit),
        cmocka_unit_test(each_caller_has_its_own_signed_handshake),
    };
    return RUN_SYSTEM_TESTS(tests);
}
