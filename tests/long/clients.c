/* The kind `client`: the reference and its mutants, the examples, and bad input. */
#include "tests/support/verdicts.h"

#define REFERENCE "fixtures/subjects/leased/client.idemrig.yaml"
#define SAME_KEY "client-server-error client-lost-answer client-timeout client-bounded"
#define ONE_WRITE \
    SAME_KEY      \
    " control client-key-sent client-refusal client-in-flight client-new-key client-given-key"
#define ALL ONE_WRITE " client-key-leak"

#define CLIENT(run) "client:\n  run: |\n    " run "\n"
#define CURL "curl -q --fail --url {{url}} "
#define KEYED CURL "-H 'Idempotency-Key: \"k\"' "
#define WRITE KEYED "-d text={{marker}}"

static void the_reference_passes_and_no_mutant_survives(void **state)
{
    (void)state;
    assert_clean(RUN(.target = REFERENCE), ALL);
    assert_all_killed(RUN(.command = "mutate", .target = REFERENCE, .options = "--strict"), 15);
}

static void no_mutant_of_the_references_editor_survives(void **state)
{
    (void)state;
    const char *editor = "fixtures/subjects/leased/editor.idemrig.yaml";
    assert_all_killed(RUN(.command = "mutate", .target = editor, .options = "--strict"), 7);
}

static void stripes_library_passes(void **state)
{
    (void)state;
    assert_clean(RUN(.target = "examples/stripe-node/idemrig.yaml"), ALL);
}

static void curl_passes_with_one_key_and_fails_with_a_key_per_attempt(void **state)
{
    (void)state;
    assert_clean(RUN(.target = "examples/curl-retry/idemrig.yaml"), ONE_WRITE);
    const struct run *run = RUN(.target = "examples/curl-retry/key-per-attempt.idemrig.yaml");
    assert_exactly(run, "fail", SAME_KEY);
    assert_caught_only(run, "client-lost-answer", "at-most-once");
}

static void a_long_back_off_is_skipped(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = CLIENT(WRITE " || { sleep 30m; " WRITE "; }") "retries: 1",
                     .only = "client-lost-answer"),
                 "client-lost-answer");
}

static void a_client_that_never_retries_shows_nothing_about_retries(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = CLIENT(WRITE), .only = "client-server-error");
    assert_verdict(run, "skip", "client-server-error");
    assert_caught_only(RUN(.yaml = CLIENT(WRITE) "on_in_flight: retry", .only = "client-in-flight"),
                       "client-in-flight", "recovers");
}

static void a_retry_that_lost_its_body_is_still_a_retry(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = CLIENT(WRITE " || " KEYED "-d ''"), .only = "client-server-error");
    assert_caught_only(run, "client-server-error", "same-request");
    assert_printed(run, "\", then missing");
}

static void the_key_is_sought_where_the_profile_puts_it(void **state)
{
    (void)state;
    static const char *const right[] = {
        CLIENT(CURL "-d 'text={{marker}}&op=k'") "key: {form: op}",
        CLIENT(CURL "--json '{\"text\": \"{{marker}}\", \"op\": 7}'") "key: {json: /op}",
    };
    for (size_t i = 0; i < sizeof right / sizeof right[0]; i++)
        assert_clean(RUN(.yaml = right[i], .only = "client-key-sent"), "client-key-sent");
    assert_caught_only(RUN(.yaml = CLIENT(WRITE) "key: {form: op}", .only = "client-key-sent"),
                       "client-key-sent", "at-most-once");
    assert_caught_only(RUN(.yaml = CLIENT(CURL "-H 'Idempotency-Key: k' -d {{marker}}"),
                           .only = "client-key-sent"),
                       "client-key-sent", "dialect");
}

static void a_client_that_never_calls_is_not_passed(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = CLIENT("echo not calling {{url}} about {{marker}}"));
    assert_undecided(run, "control", "without sending a write");
    assert_printed(run, "not calling");
    assert_verdict(run, "blocked", SAME_KEY);
}

static void a_client_that_hangs_is_stopped_and_not_passed(void **state)
{
    (void)state;
    assert_undecided(RUN(.yaml = CLIENT("sleep 1d; " WRITE) "timeout: 1s"), "control",
                     "stopped after 1s");
    assert_undecided(RUN(.yaml = CLIENT("while :; do :; done; " WRITE) "timeout: 1s"), "control",
                     "stopped after 1s");
}

static void a_client_that_retries_without_end_is_stopped_and_fails(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = CLIENT("until " WRITE "; do sleep 60; done"), .only = "client-bounded");
    assert_caught_only(run, "client-bounded", "bounded");
    assert_says(run, "client-bounded", "reason", "stopped at retry 21");
}

static void without_ptrace_a_client_is_checked_in_real_time(void **state)
{
    (void)state;
    const struct run *run = RUN(.target = REFERENCE, .without_ptrace = true);
    assert_verdict(run, "pass", "client-server-error client-lost-answer client-bounded");
    assert_exactly(run, "inconclusive", "client-timeout");
    assert_says(run, "client-timeout", "code", "no-ptrace");
}

static void answers_are_made_from_the_profile(void **state)
{
    (void)state;
    assert_target_gives(CLIENT(WRITE) "profile: leased", "/client/serves/in_flight/headers",
                        "{Content-Type: application/json, Retry-After: '1'}");
    assert_target_gives(CLIENT(WRITE) "profile: stripe", "/client/serves/reused/status", "400");
    assert_target_gives(CLIENT(WRITE) "answers: {reused: []}", "/client/serves/reused", NULL);
    assert_target_gives(CLIENT(WRITE) "  serves: {success: {status: 201, body: made}}",
                        "/client/serves/success", "{status: 201, headers: {}, body: made}");
}

static void a_target_that_cannot_work_is_refused(void **state)
{
    (void)state;
    assert_target_refused(CLIENT("./post {{marker}}"), "must use {{url}} or {{port}}");
    assert_target_refused(CLIENT("./post {{url}}"), "must use {{marker}}");
    assert_target_refused(CLIENT(WRITE " {{key}}"), "{{key}}");
    assert_target_refused(CLIENT(WRITE) "  with_key: ./post {{url}} {{marker}}",
                          "must use {{key}}");
    assert_target_refused(CLIENT(WRITE) "retries: 3..1", "the smaller number comes first");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_passes_and_no_mutant_survives),
        cmocka_unit_test(no_mutant_of_the_references_editor_survives),
        cmocka_unit_test(stripes_library_passes),
        cmocka_unit_test(curl_passes_with_one_key_and_fails_with_a_key_per_attempt),
        cmocka_unit_test(a_long_back_off_is_skipped),
        cmocka_unit_test(a_client_that_never_retries_shows_nothing_about_retries),
        cmocka_unit_test(a_retry_that_lost_its_body_is_still_a_retry),
        cmocka_unit_test(the_key_is_sought_where_the_profile_puts_it),
        cmocka_unit_test(a_client_that_never_calls_is_not_passed),
        cmocka_unit_test(a_client_that_hangs_is_stopped_and_not_passed),
        cmocka_unit_test(a_client_that_retries_without_end_is_stopped_and_fails),
        cmocka_unit_test(without_ptrace_a_client_is_checked_in_real_time),
        cmocka_unit_test(answers_are_made_from_the_profile),
        cmocka_unit_test(a_target_that_cannot_work_is_refused),
    };
    return RUN_SYSTEM_TESTS(tests);
}
