/* Servers and stores that idemrig did not start, whose clocks it cannot move. */
#include "tests/support/notes.h"

#include <stdlib.h>

#define ATTACHED                                              \
    NOTES_PROMISES NOTES_WRITE NOTES_EFFECTS "server: {url: " \
                                             "'http://127.0.0.1:{{env.OWN_PORT}}'}\n"
#define BEFORE_STORE "retention: 24h\nexpires: true\n" NOTES_WRITE NOTES_EFFECTS NOTES_SERVER
#define EXTERNAL_STORE                                     \
    BEFORE_STORE "  env: {STORE_PORT: '{{store.port}}'}\n" \
                 "services: {store: {external: '127.0.0.1:{{env.OWN_PORT}}'}}\n"

static void an_attached_server_runs_what_needs_no_supervisor(void **state)
{
    (void)state;
    notes_start("");
    const struct run *run = RUN(.yaml = ATTACHED);
    assert_exit(run, 3);
    assert_exactly(run, "fail", "");
    assert_verdict(run, "pass", "control replay reuse burst key-distinct key-invalid");
    assert_verdict(run, "inconclusive",
                   "in-flight kill-takeover kill-anywhere replay-restart expiry");
    assert_says(run, "kill-anywhere", "code", "attached");
    assert_says(run, "expiry", "reason", "real time");

    /* The seed is the same, and the server remembers. */
    assert_clean(RUN(.yaml = ATTACHED, .only = "replay,reuse"), "replay reuse");
    assert_exit(RUN(.yaml = ATTACHED, .only = "replay,expiry"), 3);
    assert_exit(RUN(.yaml = ATTACHED, .only = "kill-*"), 3);
}

static void an_attached_server_is_caught(void **state)
{
    (void)state;
    notes_start("TRAITS=IgnoresKeys");
    assert_caught(RUN(.yaml = ATTACHED, .only = "replay"), "replay", "at-most-once");
}

/* 0.0.0.0 is not loopback by name, yet a connection to it would come to our own trap. */
static void another_host_is_refused_before_any_connection(void **state)
{
    (void)state;
    int trap = trap_open();
    const struct run *run =
        RUN(.yaml =
                "server: {url: 'http://0.0.0.0:{{env.TRAP_PORT}}'}\n" NOTES_WRITE NOTES_EFFECTS);
    assert_exit(run, 2);
    assert_printed(run, "t.yaml:1:");
    assert_printed(run, "allow_host");
    assert_false(trap_was_sprung(trap));
}

static void a_redirect_is_not_followed(void **state)
{
    (void)state;
    int trap = trap_open();
    notes_start("TRAITS=Redirects ELSEWHERE=$TRAP_PORT");
    const struct run *run = RUN(.yaml = ATTACHED "timeout: 5s", .only = "replay");
    assert_false(trap_was_sprung(trap));
    assert_undecided(run, "control", "307");
}

static void a_proxy_in_the_environment_is_not_used(void **state)
{
    (void)state;
    int trap = trap_open();
    char *env = text_format("no_proxy= NO_PROXY= http_proxy=127.0.0.1:%s", getenv("TRAP_PORT"));
    const struct run *run = RUN(.yaml = NOTES, .only = "replay", .env = env);
    assert_false(trap_was_sprung(trap));
    assert_clean(run, "replay");
    free(env);
}

static void a_started_store_shares_the_clock(void **state)
{
    (void)state;
    const char *yaml = BEFORE_STORE "  env: {STORE_PORT: '{{store.port}}'}\n"
                                    "services:\n  store:\n    run: TRAITS=Store " NOTES_RUN;
    const struct run *run =
        RUN(.yaml = yaml, .traits = "UsesStore", .only = "kill-takeover,expiry,outage,claim-ack-*");
    assert_clean(run, "kill-takeover expiry outage claim-ack-lost");
    assert_reports(run, "/learned/lease", "about 60s");
}

static void an_external_stores_short_lease_is_waited_out(void **state)
{
    (void)state;
    const char *yaml = EXTERNAL_STORE "lease: 1s";
    notes_start("TRAITS=Store LEASE=1");
    const struct run *run = RUN(.yaml = yaml, .traits = "UsesStore", .only = "kill-takeover");
    assert_clean(run, "kill-takeover");
    assert_landed(run, "kill-takeover");
    assert_printed(run, "one world ran at a time");

    notes_start("TRAITS=Store,NoLease");
    assert_caught_only(RUN(.yaml = yaml, .traits = "UsesStore", .only = "kill-takeover"),
                       "kill-takeover", "recovers");
}

static void an_external_stores_long_lease_decides_nothing(void **state)
{
    (void)state;
    notes_start("TRAITS=Store");
    const struct run *run = RUN(.yaml = EXTERNAL_STORE "lease: 60s", .traits = "UsesStore",
                                .only = "replay,in-flight,kill-takeover,expiry");
    assert_verdict(run, "pass", "replay");
    assert_undecided(run, "kill-takeover", "the external service store keeps real time");
    assert_undecided(run, "expiry", "too long to wait");
    assert_says(run, "kill-takeover", "advice", "longest_wait: ");
    assert_says(run, "kill-takeover", "advice", "holds_times: false");
}

static void an_undeclared_store_decides_nothing(void **state)
{
    (void)state;
    notes_start("TRAITS=Store");
    const struct run *run =
        RUN(.yaml = BEFORE_STORE "  env: {STORE_PORT: '{{env.OWN_PORT}}'}\nlease: 60s",
            .traits = "UsesStore", .only = "replay,kill-takeover,expiry");
    assert_exit(run, 3);
    assert_exactly(run, "fail", "");
    assert_exactly(run, "pass", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_attached_server_runs_what_needs_no_supervisor),
        cmocka_unit_test(an_attached_server_is_caught),
        cmocka_unit_test(another_host_is_refused_before_any_connection),
        cmocka_unit_test(a_redirect_is_not_followed),
        cmocka_unit_test(a_proxy_in_the_environment_is_not_used),
        cmocka_unit_test(a_started_store_shares_the_clock),
        cmocka_unit_test(an_external_stores_short_lease_is_waited_out),
        cmocka_unit_test(an_external_stores_long_lease_decides_nothing),
        cmocka_unit_test(an_undeclared_store_decides_nothing),
    };
    return RUN_SYSTEM_TESTS(tests);
}
