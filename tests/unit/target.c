#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/kinds/load.h"
#include "tests/support/typed_files.h"

#include <stdlib.h>

#define WITH_SERVER(server) TYPED_WRITE TYPED_EFFECTS "server: " server "\n"
#define WITH_WRITE(write) TYPED_SERVER TYPED_EFFECTS "write: " write "\n"
#define WITH_EFFECTS(effects) TYPED_SERVER TYPED_WRITE "effects: " effects "\n"

static void three_settings_are_enough(void **state)
{
    (void)state;
    assert_target_gives(TYPED_TARGET, "/server",
                        "{run: ./serve, env: {}, ports: [], instances: 2, start_timeout: 30000}");
    assert_target_gives(TYPED_TARGET, "/write",
                        "{method: POST, path: /notes, headers: {}, json: {text: '{{marker}}'}}");
    assert_target_gives(TYPED_TARGET, "/effects",
                        "{effects: {method: GET, path: /notes, headers: {}}}");
    assert_target_gives(TYPED_TARGET, "/setup", "[]");
    assert_target_gives(TYPED_TARGET, "/delete", NULL);
}

static void paths_are_relative_to_the_file(void **state)
{
    struct error error;
    typed_file("my target.yaml", TYPED_TARGET "scenarios: .");
    struct target *target = must(target_load("my target.yaml", &error));
    assert_string_equal(target->folder, *state);
    assert_string_equal(json_string_value(json_at(target->settings, "/scenarios/0")), *state);
    target_free(target);
    assert_null(target_load("absent.yaml", &error));
    assert_mentions(error.text, "cannot read absent.yaml: No such file");
    assert_target_refused(TYPED_TARGET "scenarios: [absent]", "4:13: cannot read");
}

static void text_stays_as_typed(void **state)
{
    (void)state;
    assert_target_gives(WITH_SERVER("{run: x, env: {A: 1.10, B: TRUE, C: 007, D: no}}"),
                        "/server/env", "{A: '1.10', B: 'TRUE', C: '007', D: 'no'}");
    assert_target_gives(
        WITH_WRITE("{request: 'post  /{{marker}} ', headers: {V: 2.0}, form: {n: 0x10}}"), "/write",
        "{method: POST, path: '/{{marker}}', headers: {V: '2.0'}, form: {n: '0x10'}}");
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    assert_target_refused(WITH_WRITE("{request: /notes}"), "3:18: expected a method and a path");
    assert_target_refused(WITH_WRITE("{request: 'POST http://localhost/'}"), "give only the path");
    assert_target_refused(WITH_WRITE("{request: POST /a HTTP/1.1}"), "cannot contain a space");
    assert_target_refused(WITH_WRITE("{request: POST /, json: 1, body: a}"),
                          "'json' and 'body' cannot both");
    assert_target_refused(WITH_WRITE("{request: POST /, headers: {A: 1, a: 2}}"),
                          "duplicate header");
    assert_target_refused(WITH_WRITE("{request: POST /, headers: {A: \"1\\n2\"}}"),
                          "one line of text");
    assert_target_refused(WITH_WRITE("{request: POST /, headers: {A: [\"1\\n2\"]}}"),
                          "one line of text");
    assert_target_refused(WITH_WRITE("{request: POST /, form: {f: {text: a}}}"),
                          "needs the header Content-Type: multipart");
    assert_target_refused(WITH_WRITE("{request: POST /, form: {f: [{base64: '*'}]}, "
                                     "headers: {Content-Type: multipart/form-data}}"),
                          "expected padded base64");
    assert_target_refused(WITH_WRITE("{request: POST /, headers: {idempotency-key: k}}"),
                          "sends the key itself");
    assert_target_refused(WITH_WRITE("{request: POST /, body: \"a\\0b\"}"), "can contain a NUL");
}

static void the_key_needs_its_place(void **state)
{
    (void)state;
#define RAW_WRITE WITH_WRITE("{request: POST /, body: '{{marker}}'}")
    assert_target_refused(RAW_WRITE "key: {json: /k}", "'write' needs a `json` body");
    assert_target_refused(RAW_WRITE "other_key: {form: k}", "'write' needs a `form` body");
    assert_target_gives(RAW_WRITE "profile: leased", "/other_key", NULL);
}

static void writes_must_be_countable(void **state)
{
    (void)state;
    assert_target_refused(WITH_WRITE("{request: POST /}"), "'write' has no {{marker}}");
    assert_target_refused(TYPED_TARGET "shapes: {empty: {body: ''}}", "'empty' has no {{marker}}");
    assert_target_gives(TYPED_SERVER
                        "write: {request: POST /}\neffects: {run: x, number: '', each: -5}",
                        "/effects/effects", "{run: x, number: '', each: -5}");
    assert_target_gives(TYPED_TARGET "marker: {type: decimal}", "/marker",
                        "{type: decimal, min: 10000, max: 99999, places: 2, quoted: false}");
    assert_target_refused(TYPED_TARGET "marker: {type: integer, min: 1, max: 9}", "too few");
    assert_target_refused(TYPED_TARGET "marker: {min: 1}", "needs `type: integer`");
}

static void overlays_become_whole_requests(void **state)
{
    (void)state;
    assert_target_gives(WITH_WRITE("{request: POST /a, headers: {A: 1, B: 2}, json: "
                                   "['{{marker}}']}") "other: {headers: {a: 3}, form: {t: "
                                                      "'{{marker}}'}, before: GET /v, effects: "
                                                      "{file: f}}",
                        "/other",
                        "{method: POST, path: /a, headers: {B: '2', a: '3'}, form: {t: "
                        "'{{marker}}'}, "
                        "before: [{method: GET, path: /v, headers: {}}], effects: {effects: {file: "
                        "f}}}");
}

static void calls_are_requests_or_commands(void **state)
{
    (void)state;
    assert_target_gives(
        TYPED_TARGET "setup: [get /a, head /etc/motd, {run: b, lasts: 1m}]", "/setup",
        "[{method: GET, path: /a, headers: {}}, {run: head /etc/motd}, {run: b, lasts: 60000}]");
    assert_target_refused(TYPED_TARGET "prepare: make\u00A0all", "no-break space (U+00A0)");
    assert_target_refused(TYPED_TARGET "settle: GET health", "a method and a path");
    assert_target_refused(TYPED_TARGET "settle: {matches: a}", "expected `request` or `run`");
    assert_target_refused(TYPED_TARGET "settle: {run: a, json: 1}", "goes with `request`");
    assert_target_refused(TYPED_TARGET "purge: {run: a, lasts: 1m}", "only a call in `setup`");
    assert_target_refused(TYPED_TARGET "capability: GET /", "needs `matches`");
}

static void effects_have_names(void **state)
{
    (void)state;
    assert_target_gives(
        WITH_EFFECTS("{file: {file: a}, rows: {request: GET /, next: /more}}"), "/effects",
        "{file: {file: a}, rows: {method: GET, path: /, headers: {}, next: {url: /more}}}");
    assert_target_gives(WITH_EFFECTS("{request: GET /, next: {header: Link}}"),
                        "/effects/effects/next", "{header: Link}");
    assert_target_refused(WITH_EFFECTS("{run: a, number: /n}"), "'number' and 'each' go together");
    assert_target_refused(WITH_EFFECTS("{}"), "expected `request`, `run` or `file`");
}

static void services_are_run_or_external(void **state)
{
    (void)state;
    assert_target_refused(TYPED_TARGET "services: {r: {run: r, ready: {tool: t}}}",
                          "only the server has tools");
    setenv("TARGET_TEST_PORT", "6379", 1);
    assert_target_gives(
        TYPED_TARGET "services: {r: {external: 'localhost:{{env.TARGET_TEST_PORT}}'}}",
        "/services/r", "{external: true, host: localhost, port: 6379, env: {}, ports: []}");
    assert_target_gives(TYPED_TARGET "services: {r: {external: run/redis.sock}}", "/services/r",
                        "{external: true, host: run/redis.sock, port: 0, env: {}, ports: []}");
    assert_target_refused(TYPED_TARGET "services: {r: {external: localhost}}",
                          "expected HOST:PORT");
    assert_target_refused(TYPED_TARGET "services: {r: {run: sudo docker run redis}}",
                          "{external: HOST:PORT}");
    assert_target_gives(WITH_SERVER("{run: ./docker-free --like docker, instances: 1}"),
                        "/server/instances", "1");
    assert_target_gives(WITH_SERVER("{run: new, env: {A: a, B: b}, previous: {env: {B: c}}}"),
                        "/server/previous", "env: {A: a, B: c}");
    assert_target_gives(WITH_SERVER("{run: new, previous: {run: 'old {{port.admin}}'}}"),
                        "/server/ports", "[admin]");
    assert_target_refused(WITH_SERVER("{run: new, previous: {run: docker run old}}"), "container");
    assert_target_gives(TYPED_TARGET "start_timeout: 2m", "/server/start_timeout", "120000");
}

static void what_may_change_need_not_exist(void **state)
{
    (void)state;
    setenv("TARGET_TEST_FILE", "absent.db", 1);
    assert_target_gives(TYPED_TARGET "may_change: '{{env.TARGET_TEST_FILE}}'", "/may_change",
                        "[absent.db]");
    assert_target_refused(TYPED_TARGET "may_change: ['{{dir}}/notes']", "{{dir}}");
    setenv("TARGET_TEST_FILE", "", 1);
    assert_target_refused(TYPED_TARGET "may_change: '{{env.TARGET_TEST_FILE}}'", "is empty");
}

static void only_loopback_is_attached_to_unasked(void **state)
{
    (void)state;
    assert_target_gives(WITH_SERVER("{url: 'http://127.0.0.2:8080/'}"), "/server/url",
                        "http://127.0.0.2:8080");
    assert_target_gives(WITH_SERVER("{url: 'http://[::1]:8080'}"), "/server/instances", "1");
    assert_target_gives(WITH_SERVER("{url: 'https://api.test', allow_host: api.test}"),
                        "/server/url", "https://api.test");
    assert_target_refused(WITH_SERVER("{url: 'https://api.test', allow_host: test}"),
                          "allow_host: \"api.test\"");
    assert_target_refused(WITH_SERVER("{url: 'http://127.0.0.1.api.test'}"), "is not this machine");
    assert_target_refused(WITH_SERVER("{url: 'http://localhost@api.test'}"), "is not this machine");
    assert_target_refused(WITH_SERVER("{url: 'localhost:8080'}"),
                          "expected an http or https address");
}

static void tenants_are_alike_and_distinct(void **state)
{
    (void)state;
    assert_target_gives(TYPED_TARGET "tenants: [{id: 01}, {id: 02}]", "/tenants",
                        "[id: '01', id: '02']");
    assert_target_refused(TYPED_TARGET "tenants: [{id: 1}, b]", "all be maps with the same names");
    assert_target_refused(TYPED_TARGET "tenants: [a, a]", "the same as tenant 1");
    assert_target_gives(TYPED_TARGET "tenants: [{id: 1}]\nrotated: {id: 02}", "/rotated",
                        "{id: '02'}");
    assert_target_refused(TYPED_TARGET "rotated: b", "stands in for the first of `tenants`");
    assert_target_refused(TYPED_TARGET "tenants: [a]\nrotated: {id: 1}",
                          "must be written as that is");
    assert_target_refused(TYPED_TARGET "tenants: [a, b]\nrotated: b", "the credential of tenant 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_settings_are_enough),
        cmocka_unit_test(paths_are_relative_to_the_file),
        cmocka_unit_test(text_stays_as_typed),
        cmocka_unit_test(bad_requests_are_refused),
        cmocka_unit_test(the_key_needs_its_place),
        cmocka_unit_test(writes_must_be_countable),
        cmocka_unit_test(overlays_become_whole_requests),
        cmocka_unit_test(calls_are_requests_or_commands),
        cmocka_unit_test(effects_have_names),
        cmocka_unit_test(services_are_run_or_external),
        cmocka_unit_test(what_may_change_need_not_exist),
        cmocka_unit_test(only_loopback_is_attached_to_unasked),
        cmocka_unit_test(tenants_are_alike_and_distinct),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
