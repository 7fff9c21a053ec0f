#include "tests/support/typed_files.h"

#include <sys/stat.h>

static void built_in_profiles_load(void **state)
{
    (void)state;
    assert_target_gives(TYPED_TARGET, "/key", "{header: Idempotency-Key, quoted: true}");
    assert_target_gives(TYPED_TARGET, "/answers",
                        "{in_flight: [status: [[409, 409]]], reused: [status: [[422, 422]]], "
                        "retryable: [], success: [status: [[200, 299]]]}");
    assert_target_gives(TYPED_TARGET "profile: leased", "/lease", "{min: 60000, max: 60000}");
    assert_target_gives(TYPED_TARGET "profile: stripe", "/answers/reused/0/status", "[[400, 499]]");
    assert_target_gives(TYPED_TARGET "profile: acp", "/profile", "acp");
    assert_target_refused(TYPED_TARGET "profile: strip",
                          "4:10: unknown profile 'strip': expected acp, graphql, ietf,");
}

static void the_target_overrides(void **state)
{
    (void)state;
    assert_target_gives(TYPED_TARGET "key: {quoted: false}", "/key",
                        "{header: Idempotency-Key, quoted: false}");
    assert_target_gives(TYPED_TARGET "key: {json: /id}", "/key", "{json: /id}");
    assert_target_gives(TYPED_TARGET "lease: 55 s .. 1m5s", "/lease", "{min: 55000, max: 65000}");
    assert_target_gives(TYPED_TARGET "profile: leased\nlease: none", "/lease", "none");
    assert_target_gives(TYPED_TARGET "profile: leased\nreplay_marker: none", "/replay_marker",
                        NULL);
    assert_target_gives(TYPED_TARGET "replay_marker: {header: R, value: True}",
                        "/replay_marker/value", "'True'");
    assert_target_refused(TYPED_TARGET "lease: 65s..55s", "the shorter duration comes first");
    assert_target_refused(TYPED_TARGET "lease: 55..65s", "a duration at each end");
    assert_target_refused(TYPED_TARGET "key: {header: K, json: /k}", "cannot both be set");
    assert_target_refused(TYPED_TARGET "key: {json: /k, quoted: true}", "only a key in a `header`");
}

static void own_profiles_extend_others(void **state)
{
    (void)state;
    assert_int_equal(mkdir("our api", 0700), 0);
    typed_file("our api/base.yaml", "name: base\nextends: leased\nlease: 5s\nsame: [/id]");
    typed_file("our api/top.yaml", "name: top\nextends: base.yaml\nignore: [status]");
    const char *target = TYPED_TARGET "profile: our api/top.yaml";
    assert_target_gives(target, "/profile", "top");
    assert_target_gives(target, "/lease/max", "5000");
    assert_target_gives(target, "/fenced", "true");
    assert_target_gives(target, "/same", NULL);
}

static void mistakes_in_a_profile_are_shown_there(void **state)
{
    (void)state;
    const char *target = TYPED_TARGET "profile: ./p.yaml";
    assert_target_refused(target, "t.yaml:4:10: cannot read");
    typed_file("p.yaml", "name: p\nfenecd: true");
    assert_target_refused(target, "p.yaml:2:1: unknown setting 'fenecd'");
    typed_file("p.yaml", "name: p\nextends: p.yaml");
    assert_target_refused(target, "p.yaml:2:10: profiles extend each other in a circle");
}

static void one_answer_has_one_meaning(void **state)
{
    (void)state;
    assert_target_refused(
        TYPED_TARGET "answers:\n  in_flight: {status: 503}\n  retryable: {status: [429, 503]}",
        "status 503 would mean both retryable (here) and in_flight (t.yaml, line 5)");
    assert_target_refused(TYPED_TARGET "answers: {reused: {status: 409}}",
                          "in_flight (profiles/ietf.yaml, line");
    assert_target_refused(TYPED_TARGET "answers: {reused: {status: 409, matches: differs}}",
                          "setting answers.in_flight in this file too");
    assert_target_refused(TYPED_TARGET "answers: {in_flight: {status: 2xx}}",
                          "success (2xx by default)");
}

static void precise_matchers_narrow_broad_ones(void **state)
{
    (void)state;
    assert_target_gives(TYPED_TARGET "answers: {in_flight: {status: 202}}", "/answers/in_flight",
                        "[status: [[202, 202]]]");
    assert_target_gives(TYPED_TARGET "answers: {in_flight: {status: 4xx}}", "/answers/in_flight",
                        "[status: [[400, 421], [423, 499]]]");
    assert_target_gives(TYPED_TARGET "answers: {in_flight: {matches: busy}, reused: {status: 409}}",
                        "/answers/in_flight", "[matches: busy]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(built_in_profiles_load),
        cmocka_unit_test(the_target_overrides),
        cmocka_unit_test(own_profiles_extend_others),
        cmocka_unit_test(mistakes_in_a_profile_are_shown_there),
        cmocka_unit_test(one_answer_has_one_meaning),
        cmocka_unit_test(precise_matchers_narrow_broad_ones),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
