/* The key in each place that a request has for it, GraphQL, and mistakes in such targets. */
#include "tests/support/surfaces.h"

#define TEXT "json: {text: '{{marker}}'}"
#define WRITING(write) SURFACE_SERVER NOTES_EFFECTS "write: {" write "}\n"
#define IN_PATH WRITING("request: 'POST /keys/{{key}}/notes', " TEXT)
#define IN_QUERY WRITING("request: 'POST /notes?key={{key}}', " TEXT)
#define IN_MEMBER \
    WRITING("request: POST /notes, json: {text: '{{marker}}', meta: [{key: '{{key}}'}]}")
#define IN_HEADER WRITING("request: POST /notes, headers: {X-Request-Id: '{{key}}'}, " TEXT)

static void the_key_may_be_in_the_path(void **state)
{
    (void)state;
    assert_surface_is_checked(IN_PATH, "KeyInPath");
    assert_key_stays_literal(IN_PATH, "KeyInPath");
}

static void the_key_may_be_in_the_query(void **state)
{
    (void)state;
    assert_surface_is_checked(IN_QUERY, "KeyInQuery");
    assert_key_stays_literal(IN_QUERY, "KeyInQuery");
}

static void the_key_may_be_in_a_nested_member(void **state)
{
    (void)state;
    assert_surface_is_checked(IN_MEMBER, "KeyInMember");
}

static void the_key_may_be_in_any_header(void **state)
{
    (void)state;
    assert_surface_is_checked(IN_HEADER, "KeyInOwnHeader");
}

static void what_a_place_cannot_express_is_left_out_and_said(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = IN_PATH, .traits = "KeyInPath", .only = "key-absent,key-invalid");
    assert_verdict(run, "skip", "key-absent");
    assert_says(run, "key-absent", "reason", "cannot be left out");
    assert_says(run, "key-invalid", "reason", "cannot be empty");

    run = RUN(.yaml = IN_QUERY "keyless: refuse", .traits = "KeyInQuery", .only = "key-absent");
    assert_clean(run, "key-absent");
}

#define GRAPHQL(variables)                                                     \
    "profile: graphql\n" SURFACE_SERVER                                        \
    "effects: {request: POST /graphql, json: {query: '{ notes { text } }'}}\n" \
    "write:\n  request: POST /graphql\n"                                       \
    "  json: {query: 'mutation { addNote { id } }', variables: {" variables "}}\n"

static void graphql_takes_the_key_as_a_variable(void **state)
{
    (void)state;
    assert_surface_is_checked(GRAPHQL("key: '{{key}}', text: '{{marker}}'"), "Graphql");
}

static void graphql_errors_are_no_success(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = GRAPHQL("text: '{{marker}}'"), .traits = "Graphql",
                                .only = "reuse,in-flight,failure-release");
    assert_clean(run, "reuse in-flight failure-release");
    assert_landed(run, "in-flight failure-release");
}

#define COMMAND "write: {run: 'add {{key}} {{marker}}'}\n"
#define SERVED TYPED_SERVER TYPED_EFFECTS
#define ONE_OF_WRITES(more) \
    "writes: {notes: {request: POST /notes, json: {text: '{{marker}}'}" more "}}\n"

static void a_write_or_a_variation_must_carry_the_key(void **state)
{
    (void)state;
    assert_target_refused(SERVED "write: {run: 'add {{marker}}'}", "'write' has no {{key}}");
    assert_target_refused(SERVED COMMAND "refused: {run: add}", "'refused' has no {{key}}");
    assert_target_refused(IN_PATH "other: {request: POST /drafts}", "'other' has no {{key}}");
}

static void a_command_takes_no_part_of_a_request(void **state)
{
    (void)state;
    assert_target_refused(SERVED "write: {run: 'add {{key}} {{marker}}', request: POST /notes}",
                          "'request' and 'run' cannot both be set");
    assert_target_refused(SERVED "write: {run: 'add {{key}} {{marker}}', json: {}}",
                          "'json' goes with `request`");
    assert_target_refused(SERVED COMMAND "refused: {json: {}}", "needs a whole `run` of its own");
    assert_target_refused(SERVED COMMAND "answers: {reused: {exit: 256}}", "at most 255");
    assert_target_refused(SERVED COMMAND "key: {header: X-Key}", "gets its key as {{key}} alone");
    assert_target_refused(SERVED COMMAND "answers: {in_flight: {exit: 3}, reused: {exit: 3}}",
                          "an answer would mean both");
}

static void with_no_server_nothing_takes_a_request(void **state)
{
    (void)state;
    assert_target_refused(TYPED_EFFECTS COMMAND, "t.yaml:1:10: the setting 'server' is missing");
    assert_target_refused("effects: {file: notes}\n" ONE_OF_WRITES(""), "'server' is missing");
    assert_target_refused("effects: {file: notes}\nwrite: {run: 'add {{port}} {{key}} {{marker}}'}",
                          "{{port}} is not available here");
}

static void a_mistake_among_the_writes_is_named(void **state)
{
    (void)state;
    assert_target_refused(SERVED "writes: {}", "expected a map of writes by name");
    assert_target_refused(TYPED_SERVER ONE_OF_WRITES(""), "'effects' is missing");
    assert_target_refused(SERVED ONE_OF_WRITES(", leese: 1s"), "did you mean 'lease'?");
    assert_target_refused(SERVED ONE_OF_WRITES("") "refused: {json: {}}", "move it under");
    assert_target_refused(SERVED "writes: {notes: {request: POST /notes}}",
                          "'notes' has no {{marker}}");
    assert_target_refused(TYPED_TARGET "writes: {write: {request: 'POST /{{marker}}'}}",
                          "this name is taken");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_key_may_be_in_the_path),
        cmocka_unit_test(the_key_may_be_in_the_query),
        cmocka_unit_test(the_key_may_be_in_a_nested_member),
        cmocka_unit_test(the_key_may_be_in_any_header),
        cmocka_unit_test(what_a_place_cannot_express_is_left_out_and_said),
        cmocka_unit_test(graphql_takes_the_key_as_a_variable),
        cmocka_unit_test(graphql_errors_are_no_success),
        cmocka_unit_test(a_write_or_a_variation_must_carry_the_key),
        cmocka_unit_test(a_command_takes_no_part_of_a_request),
        cmocka_unit_test(with_no_server_nothing_takes_a_request),
        cmocka_unit_test(a_mistake_among_the_writes_is_named),
    };
    return RUN_SYSTEM_TESTS(tests);
}
