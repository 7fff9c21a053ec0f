/* What `init` makes of a server's answers, and what it leaves as a finding. */
#include "runner/init/wording.h"
#include "harness/base/json.h"
#include "tests/support/values.h"

static void assert_proposes(const char *wordings, bool keeps_body, const char *wanted)
{
    json_t *draft = kept(json_object());
    struct facts facts = {.wordings = (json_t *)yaml(wordings),
                          .odd_replay.keeps_body = keeps_body};
    wording_propose(draft, &facts);
    if (!json_equal(draft, yaml(wanted)))
        fail_msg("%s gave %s", wordings, kept_text(json_to_text(draft)));
}

static void the_usual_answers_need_no_setting(void **state)
{
    (void)state;
    assert_proposes("{}", false, "{}");
    assert_proposes("{in_flight: {status: 409, body: busy}, reused: {status: 422, body: used}}",
                    false, "{}");
}

static void a_shared_or_common_status_needs_a_second_sign(void **state)
{
    (void)state;
    assert_proposes(
        "{in_flight: {status: 409, headers: {retry-after: '1'}}, reused: {status: 409}}", false,
        "{answers: {in_flight: {status: 409, header: Retry-After}, "
        "reused: {status: 409}}}");
    assert_proposes("{reused: {status: 400, body: '{\"explanation\": \"key ab-12 was used\"}'}}",
                    false, "{answers: {reused: {status: 400, matches: was used}}}");
    assert_proposes("{reused: {status: 409}}", false,
                    "{answers: {in_flight: [], reused: {status: 409}}}");
}

static void what_a_client_cannot_tell_apart_stays_a_finding(void **state)
{
    (void)state;
    assert_proposes("{in_flight: {status: 409, body: conflict}, "
                    "reused: {status: 409, body: conflict}}",
                    false, "{}");
    assert_proposes("{in_flight: {status: 500, body: duplicate row}, "
                    "reused: {status: 500, body: mismatch}}",
                    false, "{}");
    assert_proposes("{in_flight: {status: 503}}", false, "{}");
}

static void only_the_first_body_makes_a_replay(void **state)
{
    (void)state;
    assert_proposes("{replay: {status: 200}}", true, "{ignore: [status]}");
    assert_proposes("{replay: {status: 409, body: '{\"id\": 1}'}, "
                    "in_flight: {status: 409, body: still busy}}",
                    true,
                    "{ignore: [status], answers: {success: {status: [2xx, 409]}, "
                    "in_flight: {status: 409, matches: still busy}}}");
    assert_proposes("{replay: {status: 200, body: another}}", false, "{}");
    assert_proposes("{replay: {status: 409, body: seen before}}", false, "{}");
    assert_proposes("{replay: {status: 409}}", true, "{}");
    assert_proposes("{replay: {status: 500, body: first}}", true, "{}");
}

static void the_loser_of_a_race_may_be_told_to_wait_in_other_words(void **state)
{
    (void)state;
    assert_null(wording_race_scenarios(yaml("answers: {in_flight: {status: 429}}")));
    json_t *draft =
        kept(json_deep_copy(yaml("answers: {in_flight: {status: 409, matches: busy}}")));
    const json_t *first = yaml("reused: {status: 409, body: mismatch}");
    assert_non_null(kept(wording_race_scenarios(draft)));
    wording_add_lost_race(draft, first, NULL);
    wording_add_lost_race(draft, first, yaml("in_flight: {status: 500, body: duplicate row}"));
    wording_add_lost_race(draft, first, yaml("in_flight: {status: 409, body: mismatch}"));
    assert_value_is(draft, "answers: {in_flight: {status: 409, matches: busy}}");
    wording_add_lost_race(draft, first, yaml("in_flight: {status: 409, body: try again}"));
    assert_value_is(draft, "answers: {in_flight: [{status: 409, matches: busy}, "
                           "{status: 409, matches: try again}]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_usual_answers_need_no_setting),
        cmocka_unit_test(a_shared_or_common_status_needs_a_second_sign),
        cmocka_unit_test(what_a_client_cannot_tell_apart_stays_a_finding),
        cmocka_unit_test(only_the_first_body_makes_a_replay),
        cmocka_unit_test(the_loser_of_a_race_may_be_told_to_wait_in_other_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
