/* What real applications do: for each, a correct server passes and a faulty one is caught. */
#include "tests/support/notes.h"

#define BUT_EFFECTS NOTES_PROMISES NOTES_WRITE NOTES_SERVER
#define BUT_WRITE NOTES_PROMISES NOTES_EFFECTS NOTES_SERVER

static void in_flight_may_be_a_503(void **state)
{
    (void)state;
    assert_told_apart(NOTES "answers: {in_flight: {status: 503, matches: progress}}", "BusyIs503");
    const struct run *run = RUN(.yaml = NOTES, .traits = "BusyIs503", .only = "in-flight");
    assert_caught_only(run, "in-flight", "dialect");
    assert_says(run, "in-flight", "advice", "answers: {in_flight:");
}

static void one_status_may_mean_two_things(void **state)
{
    (void)state;
    assert_told_apart(NOTES "answers:\n"
                            "  in_flight: {status: 409, matches: progress}\n"
                            "  reused: {status: 409, matches: reused}",
                      "ReuseIs409");
}

static void errors_may_come_under_a_200(void **state)
{
    (void)state;
    assert_told_apart(NOTES "answers:\n"
                            "  success: {status: 2xx, absent: /error}\n"
                            "  in_flight: {status: 200, equals: {/error: in progress}}\n"
                            "  reused: {status: 200, equals: {/error: key reused}}",
                      "ErrorsUnder200");
}

static void a_replay_may_be_rendered_afresh(void **state)
{
    (void)state;
    assert_told_apart(NOTES "same: [/id]", "RendersAfresh");
    assert_clean(
        RUN(.yaml = NOTES "ignore: [/rendering]", .traits = "RendersAfresh", .only = "replay"),
        "replay");
    assert_caught_only(RUN(.yaml = NOTES, .traits = "RendersAfresh", .only = "replay"), "replay",
                       "same-answer");
}

static void migrations_logins_and_parents_come_first(void **state)
{
    (void)state;
    assert_told_apart(BUT_WRITE "prepare: touch {{dir}}/migrated\n"
                                "setup:\n"
                                "  - {request: POST /login, capture: {token: /token}}\n"
                                "  - {request: POST /books, capture: {book: /id}}\n"
                                "write:\n"
                                "  request: POST /notes\n"
                                "  headers: {Token: '{{token}}'}\n"
                                "  json: {text: '{{marker}}', book: '{{book}}'}",
                      "NeedsMigration,NeedsLogin,NeedsParent");
}

static void a_second_port_may_show_the_effects(void **state)
{
    (void)state;
    assert_told_apart(BUT_EFFECTS
                      "  env: {ADMIN_PORT: '{{port.admin}}'}\n"
                      "  start_timeout: 2m\n"
                      "effects: {run: 'curl -sS --noproxy \"*\" http://127.0.0.1:{{port.admin}}/'}",
                      "SecondPort");
}

static void a_worker_may_apply_the_write(void **state)
{
    (void)state;
    assert_told_apart(NOTES "settle: {request: GET /jobs, matches: '^0$'}\n"
                            "workers:\n"
                            "  jobs:\n"
                            "    run: TRAITS=Worker " NOTES_RUN,
                      "Queued");
}

static void a_late_effect_asks_for_settle(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES, .traits = "AppliesLate", .only = "replay");
    assert_undecided(run, "control", "some time after its answer");
    assert_says(run, "control", "advice", "settle:");
}

static void the_marker_may_be_an_amount(void **state)
{
    (void)state;
    assert_told_apart(BUT_WRITE "marker: {type: decimal}\n"
                                "write: {request: POST /notes, json: {amount: '{{marker}}'}}",
                      "TakesAmounts");
}

static void the_effect_may_be_a_balance(void **state)
{
    (void)state;
    assert_told_apart(BUT_EFFECTS "effects: {request: GET /balance, number: /cents, each: -250}",
                      "Balance");
    const struct run *run =
        RUN(.yaml = BUT_EFFECTS "effects: {request: GET /balance, number: /cents, each: -100}",
            .traits = "Balance", .only = "replay");
    assert_exactly(run, "pass", "");
}

static void a_list_may_be_paged(void **state)
{
    (void)state;
    static const char *const others[] = {
        BUT_EFFECTS "effects: {request: GET /notes, next: {cursor: /cursor, query: from}}",
        BUT_EFFECTS "effects: {request: GET /notes, next: {header: Link}}",
        BUT_EFFECTS "effects: {request: 'GET /notes?text={{marker}}', select: /items}",
    };
    assert_told_apart(BUT_EFFECTS "effects: {request: GET /notes, next: /next}", "Paged");
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        assert_clean(RUN(.yaml = others[i], .traits = "Paged", .only = "replay"), "replay");
}

static void undeclared_paging_decides_nothing(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES, .traits = "Paged", .only = "replay");
    assert_undecided(run, "control", "`effects`");
    run = RUN(.yaml = NOTES, .traits = "ShowsOnlyTheLatest", .only = "replay");
    assert_undecided(run, "control", "is gone from it");
    assert_says(run, "control", "advice", "next:");
}

static void each_effect_is_judged_alone(void **state)
{
    (void)state;
    const char *both =
        BUT_EFFECTS "effects: {note: {request: GET /notes}, charge: {request: GET /charges}}";
    assert_clean(RUN(.yaml = both, .traits = "Charges", .only = "replay,kill-anywhere"),
                 "replay kill-anywhere");
    const struct run *run =
        RUN(.yaml = both, .traits = "Charges,ChargesOnReplay", .only = "replay");
    assert_caught(run, "replay", "at-most-once");
    assert_says(run, "replay", "reason", "effects on charge");
}

static void what_no_effect_observes_is_listed(void **state)
{
    (void)state;
#define TELLING                                                 \
    BUT_EFFECTS "  env: {PROVIDER_PORT: '{{provider.port}}'}\n" \
                "services:\n  provider:\n    run: TRAITS= " NOTES_RUN "\n"
    const struct run *run =
        RUN(.yaml = TELLING NOTES_EFFECTS, .traits = "TellsOthers", .only = "replay");
    assert_clean(run, "replay");
    assert_reports(run, "/learned/unobserved", "[file audit.txt, service provider]");
    assert_printed(run, "audit.txt");

    run = RUN(.yaml = TELLING
              "effects: {note: {request: GET /notes}, audit: {file: '{{dir}}/audit.txt'}}",
              .traits = "TellsOthers", .only = "replay");
    assert_clean(run, "replay");
    assert_reports(run, "/learned/unobserved", "[service provider]");
}

static void a_field_may_have_to_be_unique(void **state)
{
    (void)state;
    assert_told_apart(BUT_WRITE "write:\n"
                                "  request: POST /notes\n"
                                "  json: {text: '{{marker}}', reference: '{{op.uuid}}'}",
                      "DemandsReference");
}

static void requests_may_be_signed_with_the_fake_time(void **state)
{
    (void)state;
    typed_file("sign.sh",
               "echo \"Signed-At: $IDEMRIG_TIME\"\n"
               "{ printf '%s ' \"$IDEMRIG_METHOD\" \"$IDEMRIG_PATH\" \"$IDEMRIG_TIME\"; cat; } |\n"
               "    sha256sum | { read -r digest _; echo \"Signature: $digest\"; }\n");
    assert_told_apart(NOTES "sign: . ./sign.sh", "Signed");
}

static void a_rate_limit_is_lifted_before_each_trial(void **state)
{
    (void)state;
    assert_told_apart(NOTES "  env: {ALLOWANCE: 8}\nbefore_each: POST /reset", "RateLimited");
}

static void a_429_is_never_a_finding(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NOTES, .env = "ALLOWANCE=1", .traits = "RateLimited", .only = "replay");
    assert_undecided(run, "control", "429");
    assert_says(run, "control", "advice", "retryable");

    run = RUN(.yaml = NOTES "answers: {retryable: {status: 429}}", .env = "ALLOWANCE=1",
              .traits = "RateLimited", .only = "replay");
    assert_undecided(run, "control", "429");
    assert_says(run, "control", "advice", "before_each");
}

static void the_key_may_travel_in_json(void **state)
{
    (void)state;
    assert_told_apart(NOTES "key: {json: /meta/key}", "KeyInJson");
}

static void the_key_may_travel_in_a_form(void **state)
{
    (void)state;
    assert_told_apart(BUT_WRITE "key: {form: key}\n"
                                "write: {request: POST /notes, form: {text: 'a&b={{marker}}'}}",
                      "KeyInForm");
}

static void the_body_may_be_raw(void **state)
{
    (void)state;
    assert_told_apart(BUT_WRITE "write:\n"
                                "  request: POST /notes\n"
                                "  headers: {Content-Type: text/csv}\n"
                                "  body: 'note,\"{{marker}}\"'",
                      "RawBody");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_flight_may_be_a_503),
        cmocka_unit_test(one_status_may_mean_two_things),
        cmocka_unit_test(errors_may_come_under_a_200),
        cmocka_unit_test(a_replay_may_be_rendered_afresh),
        cmocka_unit_test(migrations_logins_and_parents_come_first),
        cmocka_unit_test(a_second_port_may_show_the_effects),
        cmocka_unit_test(a_worker_may_apply_the_write),
        cmocka_unit_test(a_late_effect_asks_for_settle),
        cmocka_unit_test(the_marker_may_be_an_amount),
        cmocka_unit_test(the_effect_may_be_a_balance),
        cmocka_unit_test(a_list_may_be_paged),
        cmocka_unit_test(undeclared_paging_decides_nothing),
        cmocka_unit_test(each_effect_is_judged_alone),
        cmocka_unit_test(what_no_effect_observes_is_listed),
        cmocka_unit_test(a_field_may_have_to_be_unique),
        cmocka_unit_test(requests_may_be_signed_with_the_fake_time),
        cmocka_unit_test(a_rate_limit_is_lifted_before_each_trial),
        cmocka_unit_test(a_429_is_never_a_finding),
        cmocka_unit_test(the_key_may_travel_in_json),
        cmocka_unit_test(the_key_may_travel_in_a_form),
        cmocka_unit_test(the_body_may_be_raw),
    };
    return RUN_SYSTEM_TESTS(tests);
}
