/* The kind `editor`: the reference and its mutants, another wire format, and bad input. */
#include "tests/support/verdicts.h"

#define REFERENCE "fixtures/subjects/leased/editor.idemrig.yaml"
#define ALL "control editor-repeat editor-late editor-memory"

#define EDITOR(run) "editor:\n  run: " run "\n"
#define OTHER_RUN \
    "/usr/bin/python3 -BS \"$REPOSITORY/tests/subjects/editor.py\" {{url}} {{dir}}/page"
#define CONNECT "  connect: GET /edits\n  stream: lines\n  patch_ids: integer\n  remembers: 3\n"
#define PATCH "  patch: {json: ['{{patch_id}}', '{{marker}}']}\n"
#define ACK "  ack: {request: 'PUT /edits/{{patch_id}}', matches: done}\n"
#define EFFECTS "effects: {run: 'cat {{dir}}/page || true', each: 2}\n"
#define OTHER EDITOR(OTHER_RUN) CONNECT PATCH ACK EFFECTS

static void the_reference_passes(void **state)
{
    (void)state;
    assert_clean(RUN(.target = REFERENCE), ALL);
}

static void another_wire_format_is_checked_too(void **state)
{
    (void)state;
    assert_clean(RUN(.yaml = OTHER), ALL);
    assert_caught_only(RUN(.yaml = OTHER, .traits = "ForgetsUnacknowledged", .only = "editor-late"),
                       "editor-late", "at-most-once");
}

static void an_editor_that_never_connects_is_not_passed(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = EDITOR("echo no {{url}}; exit 4") CONNECT PATCH ACK EFFECTS);
    assert_undecided(run, "control", "sent no GET /edits");
    assert_printed(run, "exited with status 4");
    assert_undecided(
        RUN(.yaml = EDITOR("sleep 1d; echo {{url}}") CONNECT PATCH ACK EFFECTS "timeout: 1s"),
        "control", "sent no GET /edits");
}

static void effects_that_show_nothing_are_not_blamed_on_the_editor(void **state)
{
    (void)state;
    assert_undecided(RUN(.yaml = EDITOR(OTHER_RUN) CONNECT PATCH ACK "effects: {file: nowhere}"),
                     "control", "`effects` does not show");
}

static void a_target_that_cannot_work_is_refused(void **state)
{
    (void)state;
    assert_target_refused(EDITOR("./edit") CONNECT PATCH ACK EFFECTS, "must use {{url}}");
    assert_target_refused(EDITOR(OTHER_RUN) CONNECT "  patch: {text: '{{marker}}'}\n" ACK EFFECTS,
                          "must use {{patch_id}}");
    assert_target_refused(EDITOR(OTHER_RUN) CONNECT "  patch: {text: '{{patch}}'}\n" ACK EFFECTS,
                          "{{patch}}");
    assert_target_refused(EDITOR(OTHER_RUN) CONNECT "  patch: {}\n" ACK EFFECTS,
                          "needs `json` or `text`");
    assert_target_refused(EDITOR(OTHER_RUN) CONNECT PATCH ACK "effects: {each: 1}",
                          "needs `file` or `run`");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_reference_passes),
        cmocka_unit_test(another_wire_format_is_checked_too),
        cmocka_unit_test(an_editor_that_never_connects_is_not_passed),
        cmocka_unit_test(effects_that_show_nothing_are_not_blamed_on_the_editor),
        cmocka_unit_test(a_target_that_cannot_work_is_refused),
    };
    return RUN_SYSTEM_TESTS(tests);
}
