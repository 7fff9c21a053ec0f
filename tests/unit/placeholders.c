#include "tests/support/typed_files.h"

static void unknown_ones_get_the_nearest(void **state)
{
    (void)state;
    assert_target_refused(TYPED_SERVER TYPED_EFFECTS
                          "write: {request: POST /, body: 'a {{makrer}}'}",
                          "t.yaml:3:35: unknown placeholder {{makrer}}; did you mean {{marker}}?");
    assert_target_refused(TYPED_TARGET "services: {redis: {run: x}}\nprepare: x {{reddis.port}}",
                          "did you mean {{redis.port}}?");
    assert_target_refused(TYPED_TARGET "prepare: x {{banana}}", "Known here: dir, env.NAME");
    assert_target_refused(TYPED_TARGET "sign: |\n  a\n  b {{env.PLACEHOLDERS_UNSET}}\n",
                          "6:5: the environment variable PLACEHOLDERS_UNSET is not set");
}

static void each_has_its_place(void **state)
{
    (void)state;
    assert_target_refused(TYPED_TARGET "prepare: x {{port}}", "{{port}} is not available here");
    assert_target_refused(TYPED_TARGET "setup: x {{marker}}", "{{marker}} is not available here");
    assert_target_refused(TYPED_TARGET "purge: x {{tenant}}", "a `tenants` list");
    assert_target_refused(TYPED_TARGET "tenants: [a]\nworkers: {w: {run: 'x {{tenant}}'}}",
                          "not available here");
    assert_target_refused(TYPED_WRITE "server: {url: 'http://localhost'}\neffects: x {{port}}",
                          "not available here");
}

static void captures_flow_forward(void **state)
{
    (void)state;
#define LOGIN "{request: POST /login, capture: {token: /token}}"
    assert_target_gives(TYPED_TARGET "tenants: [{auth: '{{token}}'}]\nsetup: [" LOGIN
                                     ", 'x {{tenant.auth}}']",
                        "/setup/1/run", "x {{tenant.auth}}");
    assert_target_refused(TYPED_TARGET "tenants: ['{{token}}']\nsetup: ['x {{tenant}}', " LOGIN "]",
                          "{{tenant}} is not available here");
    assert_target_refused(TYPED_TARGET "setup: ['x {{token}}', " LOGIN "]",
                          "it is captured on line 4");
    assert_target_refused(TYPED_TARGET "guarded: {before: " LOGIN "}\npurge: x {{token}}",
                          "5:10: {{token}} is not");
    assert_target_refused(TYPED_TARGET "setup: {run: x, capture: {marker: ''}}",
                          "taken by a built-in");
}

static void a_writes_captures_are_for_delete(void **state)
{
    (void)state;
#define CAPTURING TYPED_SERVER "write: {request: POST /, body: '{{marker}}', capture: {id: /id}}\n"
    assert_target_gives(CAPTURING TYPED_EFFECTS "delete: DELETE /{{id}}", "/delete/0/path",
                        "/{{id}}");
    assert_target_refused(CAPTURING "effects: GET /{{id}}", "for `delete` alone");
}

static void named_ports_belong_to_their_program(void **state)
{
    (void)state;
    const char *target =
        TYPED_WRITE "services: {db: {run: 'x {{port.a}} {{port.a}}', ready: 'y {{port.b}}'}}\n"
                    "server: {run: x, env: {P: '{{port.c}}'}}\neffects: x {{port.d}}";
    assert_target_gives(target, "/services/db/ports", "[a, b]");
    assert_target_gives(target, "/server/ports", "[c, d]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unknown_ones_get_the_nearest),
        cmocka_unit_test(each_has_its_place),
        cmocka_unit_test(captures_flow_forward),
        cmocka_unit_test(a_writes_captures_are_for_delete),
        cmocka_unit_test(named_ports_belong_to_their_program),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
