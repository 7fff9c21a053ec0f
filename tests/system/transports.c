/* HTTPS, HTTP/2 and ::1. Whole checks over each are in tests/long/transports.c. */
#include "tests/support/transports.h"

#include "harness/base/memory.h"
#include "harness/process/port.h"
#include "tests/support/offspring.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

enum { POLL_MS = 10, MOST_POLLS = 6000 };

/* Node ends an HTTP/2 stream with a frame of its own, which is part of the answer. */
static void a_connections_own_frames_are_no_steps(void **state)
{
    (void)state;
    certificate_make(30);
    assert_only_answers_follow_the_write(NODE_NOTES("https"), "SERVES=https", 1);
    assert_only_answers_follow_the_write(NODE_NOTES("h2c"), "SERVES=h2c", 2);
    assert_only_answers_follow_the_write(NODE_NOTES("https"), "SERVES=h2", 2);
}

static void https_takes_http2_where_it_is_offered(void **state)
{
    (void)state;
    certificate_make(30);
    const char *yaml = NODE_NOTES("https") "  ready: {request: GET /, matches: '\"2.0\"'}\n";
    assert_clean(RUN(.yaml = yaml, .env = "SERVES=both", .only = "control"), "control");
}

static void a_burst_keeps_its_last_byte_back_in_http2(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NODE_NOTES("h2c"), .env = "SERVES=h2c FAULT=last-byte", .only = "replay,burst");
    assert_verdict(run, "pass", "replay");
    assert_caught(run, "burst", "at-most-once");
}

static void a_nul_reaches_a_server_over_tls(void **state)
{
    (void)state;
    certificate_make(30);
    const char *yaml = PYTHON_NOTES "  scheme: https\n";
    assert_clean(RUN(.yaml = yaml, .traits = "Tls", .only = "key-invalid"), "key-invalid");
    assert_caught(RUN(.yaml = yaml, .traits = "CutsKeyAtNul,Tls", .only = "key-invalid"),
                  "key-invalid", "isolated");
}

static void a_nul_goes_by_http1_or_is_said_to_be_left_out(void **state)
{
    (void)state;
    static const char said[] = "HTTP/2 cannot carry a NUL";
    certificate_make(30);
    const struct run *run =
        RUN(.yaml = NODE_NOTES("https"), .env = "SERVES=both", .only = "key-invalid");
    assert_clean(run, "key-invalid");
    expect(run, !strstr(run->output, said), "a case was left out");
    assert_printed(RUN(.yaml = NODE_NOTES("https"), .env = "SERVES=h2", .only = "key-invalid"),
                   said);
    assert_printed(RUN(.yaml = NODE_NOTES("h2c"), .env = "SERVES=h2c", .only = "key-invalid"),
                   said);
}

static void a_server_on_ipv6_needs_no_setting(void **state)
{
    (void)state;
    assert_told_apart(PYTHON_NOTES, "OnIpv6");
    assert_clean(RUN(.yaml = PYTHON_NOTES "  ready: curl -sf --noproxy ::1 [::1]:{{port}}/notes\n",
                     .traits = "OnIpv6", .only = "replay"),
                 "replay");
}

static void a_service_on_ipv6_is_given_by_that_address(void **state)
{
    (void)state;
    const char *yaml =
        NOTES "services: {redis: {run: 'redis-server --bind ::1 --port {{port}} --save \"\"'}}\n"
              "prepare: test {{redis.host}} = '[::1]'\n";
    assert_clean(RUN(.yaml = yaml, .only = "control"), "control");
}

static void another_scheme_is_named(void **state)
{
    (void)state;
    certificate_make(30);
    assert_undecided(RUN(.yaml = NODE_NOTES("http"), .env = "SERVES=https", .only = "control"),
                     "control", "speaks https, and was spoken to in http");
    assert_undecided(RUN(.yaml = NODE_NOTES("http"), .env = "SERVES=h2c", .only = "control"),
                     "control", "set `scheme: h2c`");
    assert_undecided(RUN(.yaml = NODE_NOTES("h2c"), .env = "SERVES=http", .only = "control"),
                     "control", "remove `scheme`");
    assert_undecided(RUN(.yaml = NODE_NOTES("https") "  ready: GET /\n  start_timeout: 10m\n",
                         .env = "SERVES=http", .only = "control"),
                     "control", "speaks http, and was spoken to in https");
}

/* Such a server may be for gRPC, say, and the target has no need to say so. */
static void a_server_that_only_commands_call_is_asked_nothing(void **state)
{
    (void)state;
    const char *yaml = "server: {run: 'PORT={{port}} DIR={{dir}} " NODE_COMMAND "'}\n"
                       "write: {run: 'echo out of paper {{key}} {{marker}}; false'}\n"
                       "effects: {run: 'echo nothing'}\n";
    assert_undecided(RUN(.yaml = yaml, .env = "SERVES=h2c", .only = "control"), "control",
                     "out of paper");
}

/* Its port is then $OWN_PORT. */
static void start_node(const char *serves)
{
    struct port *port = must(port_reserve());
    char *number = text_format("%d", port->number);
    char *command =
        text_format("mkdir -p own && DIR=own PORT=%s SERVES=%s exec " NODE_COMMAND, number, serves);
    setenv("OWN_PORT", number, true);
    companion_start(command);
    for (int polls = 0; !port_accepts(port->number); polls++) {
        assert_true(polls < MOST_POLLS);
        poll(NULL, 0, POLL_MS);
    }
    port_free(port);
    free(command);
    free(number);
}

#define RUNNING(url, more) \
    NOTES_WRITE NOTES_EFFECTS "server: {url: '" url ":{{env.OWN_PORT}}'" more "}\n"

static void a_running_servers_certificate_is_verified(void **state)
{
    (void)state;
    certificate_make(30);
    start_node("both");
    assert_clean(RUN(.yaml = RUNNING("https://127.0.0.1", ", ca: notes.crt"), .only = "replay"),
                 "replay");
    assert_undecided(RUN(.yaml = RUNNING("https://127.0.0.1", ""), .only = "control"), "control",
                     "`ca`, beside `url`");
    assert_undecided(
        RUN(.yaml = RUNNING("https://localhost", ", ca: notes.crt"), .only = "control"), "control",
        "subject name");
    assert_undecided(RUN(.yaml = RUNNING("http://127.0.0.1", ""), .only = "control"), "control",
                     "give a `url` with https://");
    companion_stop();
    start_node("h2c");
    assert_clean(RUN(.yaml = RUNNING("http://127.0.0.1", ", scheme: h2c"), .only = "replay"),
                 "replay");
    companion_stop();
}

static void assert_refused(const char *server, const char *part)
{
    char *yaml = text_format(NOTES_WRITE NOTES_EFFECTS "server: %s\n", server);
    const struct run *run = RUN(.yaml = yaml);
    assert_exit(run, 2);
    assert_printed(run, part);
    free(yaml);
}

static void settings_that_disagree_are_refused(void **state)
{
    (void)state;
    offspring_run("echo words >words.pem && mkfifo pipe.pem");
    assert_refused("{run: 'true', scheme: h2}", "h2c");
    assert_refused("{run: 'true', ca: words.pem}", "ca");
    assert_refused("{url: 'https://localhost', scheme: h2c}", "starts with http://");
    assert_refused("{url: 'http://localhost', scheme: https}", "starts with https://");
    assert_refused("{url: 'http://localhost', ca: words.pem}", "has a certificate to verify");
    assert_refused("{url: 'https://localhost', ca: missing.pem}", "cannot read");
    assert_refused("{url: 'https://localhost', ca: words.pem}", "PEM");
    assert_refused("{url: 'https://localhost', ca: pipe.pem}", "PEM");
}

#define TLS_STORE                                                                              \
    "lease: 60s\n" NOTES_WRITE NOTES_EFFECTS                                                   \
    "services:\n  redis:\n    run: redis-server --port 0 --bind 127.0.0.1 --tls-port {{port}}" \
    " --tls-cert-file \"$CERTIFICATE\" --tls-key-file \"$CERTIFICATE\" --tls-auth-clients no"  \
    " --save ''\n" PYTHON_SERVER
#define VERIFIES "  env: {REDIS_PORT: '{{redis.port}}', TRUSTED: '{{env.CERTIFICATE}}'}\n"
#define KEEPS "NeverExpires,CallsRedis"

static void a_certificate_that_a_jump_expires_is_no_finding(void **state)
{
    (void)state;
    certificate_make(30);
    const struct run *run = RUN(.yaml = "retention: forever\n" TLS_STORE VERIFIES, .traits = KEEPS,
                                .only = "expiry,replay-restart", .options = "--jobs 1");
    assert_undecided(run, "expiry", "certificate in notes.pem, which redis reads");
    assert_says(run, "expiry", "code", "certificate");
    assert_verdict(run, "pass", "replay-restart");
    /* The same while the retention is being timed. */
    assert_undecided(RUN(.yaml = TLS_STORE VERIFIES, .traits = KEEPS, .only = "expiry"), "expiry",
                     "under 30 days left");
}

static void a_certificate_that_does_not_matter_changes_nothing(void **state)
{
    (void)state;
    certificate_make(30);
    assert_clean(
        RUN(.yaml = "retention: forever\n" TLS_STORE "  env: {REDIS_PORT: '{{redis.port}}'}\n",
            .traits = KEEPS, .only = "expiry"),
        "expiry");
    /* The server's own is not verified, so it excuses nothing: these keys are kept for a day. */
    assert_caught(RUN(.yaml =
                          "lease: 60s\nretention: forever\n" NOTES_WRITE NOTES_EFFECTS PYTHON_SERVER
                          "  scheme: https\n",
                      .traits = "Tls", .only = "expiry"),
                  "expiry", "at-most-once");
}

/* Together the jumps of these trials go past the certificate's end, though none does alone. */
static void earlier_jumps_do_not_use_a_certificate_up(void **state)
{
    (void)state;
    certificate_make(3);
    assert_clean(RUN(.yaml = "retention: 24h\nexpires: true\n" TLS_STORE VERIFIES,
                     .traits = "CallsRedis", .only = "expiry-race", .options = "--jobs 1"),
                 "expiry-race");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_connections_own_frames_are_no_steps),
        cmocka_unit_test(https_takes_http2_where_it_is_offered),
        cmocka_unit_test(a_burst_keeps_its_last_byte_back_in_http2),
        cmocka_unit_test(a_nul_reaches_a_server_over_tls),
        cmocka_unit_test(a_nul_goes_by_http1_or_is_said_to_be_left_out),
        cmocka_unit_test(a_server_on_ipv6_needs_no_setting),
        cmocka_unit_test(a_service_on_ipv6_is_given_by_that_address),
        cmocka_unit_test(another_scheme_is_named),
        cmocka_unit_test(a_server_that_only_commands_call_is_asked_nothing),
        cmocka_unit_test(a_running_servers_certificate_is_verified),
        cmocka_unit_test(settings_that_disagree_are_refused),
        cmocka_unit_test(a_certificate_that_a_jump_expires_is_no_finding),
        cmocka_unit_test(a_certificate_that_does_not_matter_changes_nothing),
        cmocka_unit_test(earlier_jumps_do_not_use_a_certificate_up),
    };
    return RUN_SYSTEM_TESTS(tests);
}
