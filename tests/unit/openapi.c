/* Reading an OpenAPI file, and the requests that are drafted from it before any is sent. */
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/input/template.h"
#include "runner/init/api_write.h"
#include "runner/init/paging.h"
#include "runner/openapi/pattern.h"
#include "runner/openapi/render.h"
#include "tests/support/values.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define HEAD "openapi: 3.1.0\n"
#define BODY(schema) "requestBody: {content: {application/json: {schema: " schema "}}}"
#define REF(name) "{$ref: '#/components/schemas/" name "'}"

static struct api *load(const char *text)
{
    struct error error;
    typed_file("api.yaml", text);
    struct api *api = api_load("api.yaml", &error);
    if (!api)
        fail_msg("%s", error.text);
    return api;
}

static void assert_refused(const char *text, const char *message)
{
    struct error error;
    typed_file("api.yaml", text);
    assert_null(api_load("api.yaml", &error));
    assert_mentions(error.text, message);
}

/* The first request of the first operation, or else why it has none. */
static json_t *first_request(const char *text)
{
    struct api *api = load(text);
    struct api_request request;
    struct error error;
    json_t *call = NULL;
    if (api_request_init(&request, api, api->operations.items[0])) {
        const struct sample *sample = request.samples.items[0];
        call = render_request(&request, sample->value,
                              json_string_value(json_array_get(api->bases, 0)));
    } else {
        api_request_explain(&request, api, &error);
        call = json_string(error.text);
    }
    api_request_release(&request);
    api_free(api);
    return kept(call);
}

static json_t *request_for(const char *schema, const char *components)
{
    return first_request(kept_text(
        text_format(HEAD "paths: {/a: {post: {" BODY("%s") "}}}\ncomponents: {schemas: {%s}}",
                    schema, components)));
}

static void assert_body(const char *schema, const char *components, const char *expected)
{
    assert_value_is(json_object_get(request_for(schema, components), "json"), expected);
}

/* The settings of the file's last operation, as they are drafted with no server. */
static json_t *drafted(const char *text)
{
    struct api *api = load(text);
    struct api_client client = {api, {api, NULL, kept(json_object())}, .base = ""};
    struct api_write *write = allocate(sizeof *write);
    write->operation = list_last(&api->operations);
    api_write_draft(write, &client);
    json_t *settings = kept(json_incref(write->settings));
    api_write_free(write);
    api_free(api);
    return settings;
}

static json_t *drafted_post(const char *operation)
{
    return drafted(kept_text(text_format(HEAD "paths: {/a: {get: {}, post: {%s}}}", operation)));
}

static void scalars_keep_to_their_schemas(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"{type: integer, minimum: 5, exclusiveMinimum: true}", "6"},
        {"{type: integer, exclusiveMinimum: 10, multipleOf: 5}", "15"},
        {"{type: integer, exclusiveMaximum: -3}", "-4"},
        {"{type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}", "0.5"},
        {"{type: integer, minimum: 2, maximum: 18446744073709551615}", "2"},
        {"{type: [string, 'null'], minLength: 6}", "textxx"},
        {"{type: string, maxLength: 2}", "te"},
        {"{type: string, format: uuid}", "00000000-0000-4000-8000-000000000001"},
        {"{type: string, pattern: '^[A-Z]{2}-\\d{3}$'}", "AA-111"},
        {"{type: string, example: 10115}", "'10115'"},
        {"{enum: [null, '', b, c]}", "b"},
        {"{enum: [b, c], default: c}", "c"},
        {"{const: 7}", "7"},
        {"{allOf: [{enum: [a, b]}, {enum: [c, b]}]}", "b"},
        {"{allOf: [{minimum: 3}, {type: integer, minimum: 8}, {minimum: 4}]}", "8"},
        {"{anyOf: [{type: 'null'}, {type: boolean}]}", "false"},
        {"{type: array, minItems: 2, items: {type: integer}}", "[1, 2]"},
        {"{type: array, prefixItems: [{const: a}, {type: integer}]}", "[a, 2]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_body(cases[i][0], "", cases[i][1]);
}

static void patterns_give_text_that_matches(void **state)
{
    (void)state;
    static const char *const patterns[] = {"^(EUR|USD)$",           "^[^a-z]{3,}x?$",
                                           "^\\+[1-9][0-9]{7,14}$", "^ord_[a-f0-9]+(-[0-9]{2})*$",
                                           "^.{2}\\.[.-]$",         "^\u00E9{2}$"};
    for (size_t i = 0; i < COUNT_OF(patterns) - 1; i++) {
        regex_t expression;
        assert_int_equal(regcomp(&expression, patterns[i], REG_EXTENDED), 0);
        for (size_t length = 0; length < 20; length += 9)
            assert_int_equal(
                regexec(&expression, kept_text(pattern_sample(patterns[i], length)), 0, NULL, 0),
                0);
        regfree(&expression);
    }
    assert_string_equal(kept_text(pattern_sample(patterns[COUNT_OF(patterns) - 1], 0)),
                        "\u00E9\u00E9");
    assert_string_equal(kept_text(pattern_sample("^(?!x)(?:\\d+)\\w$", 5)), "1111a");
    static const char *const hopeless[] = {"(a", "a)", "[a", "(a{999}){999}",
                                           "a{99999999999999999999}"};
    for (size_t i = 0; i < COUNT_OF(hopeless); i++)
        assert_null(pattern_sample(hopeless[i], 0));
}

static void objects_get_what_they_require(void **state)
{
    (void)state;
    const char *thing =
        "Id: {type: integer, readOnly: true}, Thing: {required: [id, name], properties: {id: " REF(
            "Id") ", name: {example: Ada}, age: {type: integer}}}";
    assert_body(REF("Thing"), thing, "{name: Ada}");
    assert_body("{allOf: [" REF("Thing") ", {required: [age], properties: {age: {minimum: 18}}}]}",
                thing, "{name: Ada, age: 18}");
    /* An example is kept, less what is read-only and with what it lacks. */
    assert_body("{allOf: [" REF("Thing") "], example: {id: 4, extra: [1]}}", thing,
                "{extra: [1], name: Ada}");

    const char *pets = "Pet: {oneOf: [" REF("Cat") ", " REF(
        "Dog") "], discriminator: {propertyName: is, mapping: {dog: '#/components/schemas/Dog'}}, "
               "properties: {is: {type: string}}},"
               "Cat: {allOf: [" REF(
                   "Pet") "], required: [lives], properties: {lives: {const: 9}}},"
                          "Dog: {allOf: [" REF(
                              "Pet") "], required: [barks], properties: {barks: {const: true}}}";
    assert_body(REF("Pet"), pets, "{is: Cat, lives: 9}");
    assert_body(REF("Dog"), pets, "{is: dog, barks: true}");
}

static void a_recursive_schema_gives_a_finite_body(void **state)
{
    (void)state;
    assert_body(REF("Tree"),
                "Tree: {required: [kids], properties: {kids: {items: " REF("Tree") "}}}",
                "{kids: []}");
    assert_body(
        REF("Sum"),
        "Sum: {oneOf: [{required: [left], properties: {left: " REF("Sum") "}}, {type: integer}]}",
        "1");
    assert_body(REF("Link"),
                "Link: {nullable: true, required: [to], properties: {to: " REF("Link") "}}",
                "{to: null}");
    assert_body(REF("Loop"),
                "Loop: {required: [n, to], properties: {n: {const: 1}, to: " REF("Loop") "}}",
                "{n: 1}");
    assert_body(REF("Self"), "Self: {allOf: [" REF("Self") ", {const: 2}]}", "2");
}

static void a_schema_that_explodes_is_given_up(void **state)
{
    (void)state;
    struct buffer doubling = {0};
    for (int i = 0; i < 30; i++)
        buffer_printf(
            &doubling,
            "S%d: {required: [a, b], properties: {a: " REF("S%d") ", b: " REF("S%d") "}}, ", i,
            i + 1, i + 1);
    buffer_printf(&doubling, "S30: {}");
    const char *const huge[] = {REF("S0"), "{type: string, minLength: 1e12}",
                                "{type: array, minItems: 2000000000}"};
    for (size_t i = 0; i < COUNT_OF(huge); i++)
        assert_value_is(request_for(huge[i], doubling.data),
                        "its schema is too intricate, or needs a request of more than 32 KiB");
    buffer_release(&doubling);
}

static void parameters_land_where_they_belong(void **state)
{
    (void)state;
    assert_value_is(
        first_request(
            HEAD
            "servers: [{url: 'https://{host}:8443/{stage}/', variables: {stage: {default: v2}}}]\n"
            "paths:\n  /a b/{id}/{undeclared}:\n"
            "    parameters: [{name: id, in: path, example: old}, {name: q, in: query, required: "
            "true, example: 'x&y z'}]\n"
            "    post:\n      parameters:\n"
            "        - {name: id, in: path, examples: {one: {value: ../b}}}\n"
            "        - {name: unused, in: query}\n"
            "        - {name: X-Shop, in: header, required: true, example: \"a\\r\\nB: c\"}\n"
            "        - {name: Host, in: header, required: true}\n"
            "        - {name: 'No: name', in: header, required: true}\n"
            "        - {name: theme, in: cookie, required: true, schema: {enum: [dark]}}\n"),
        "{request: 'POST /v2/a%20b/..%2Fb/text?q=x%26y%20z', headers: {Cookie: theme=dark, X-Shop: "
        "'a  B: c'}}");
}

static void bodies_take_their_media_type(void **state)
{
    (void)state;
    assert_value_is(
        json_object_get(
            drafted_post("requestBody: {content: {text/xml: {}, application/x-www-form-urlencoded: "
                         "{encoding: {ids: {style: deepObject}},"
                         "example: {note: n, tags: [a, b], ids: [1], to: {city: Oslo}}}}}"),
            "form"),
        "{note: '{{marker}}', tags: a, 'ids[0]': '1', 'to[city]': Oslo}");
    json_t *write = drafted_post(
        "requestBody: {content: {application/vnd.api+json: {example: '{\"text\": \"a\"}'}}}");
    assert_value_is(json_object_get(write, "headers"), "{Content-Type: application/vnd.api+json}");
    assert_value_is(json_object_get(write, "json"), "{text: '{{marker}}'}");
    write = drafted_post("requestBody: {content: {multipart/form-data: {schema: {required: [doc], "
                         "properties: {doc: {type: string, format: binary}}}}}}");
    assert_mentions(
        member_text(write, "body"),
        "name=\"doc\"; filename=\"file.txt\"\r\nContent-Type: text/plain\r\n\r\n{{marker}}\r\n--");
}

static void the_files_text_stays_text(void **state)
{
    (void)state;
    json_t *call = first_request(
        HEAD
        "paths: {'/{{env.A}}': {post: {parameters: [{name: q, in: query, required: true, example: "
        "'{{env.B}}'}],"
        "requestBody: {content: {application/json: {example: {'{{env.C}}': '{{env.D}}'}}}}}}}");
    assert_false(template_uses(call, "env"));
    assert_mentions(member_text(call, "request"), "?q=%7B%7Benv.B%7D%7D");
    struct error error;
    assert_value_is(kept(template_fill_json(json_object_get(call, "json"), NULL, &error)),
                    "{'{{env.C}}': '{{env.D}}'}");
}

static void the_marker_goes_where_it_fits(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"code: {}, note: {}", "{code: text, note: '{{marker}}'}", NULL},
        {"note: {enum: [a]}, code: {minLength: 18}", "{note: a, code: '{{marker}}xx'}", NULL},
        {"note: {pattern: '^\\d$'}, code: {format: email}",
         "{note: '1', code: '{{marker}}@example.com'}", NULL},
        {"note: {maxLength: 3}, code: {maxLength: 10}", "{note: tex, code: '{{marker}}'}",
         "{type: integer, quoted: true}"},
        {"note: {type: integer, maximum: 9}, code: {type: integer}",
         "{note: 1, code: '{{marker}}'}", "{type: integer}"},
        {"note: {const: 1}, code: {type: number, maximum: 1001}", "{note: 1, code: '{{marker}}'}",
         "{type: decimal, min: 100, max: 1000}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        json_t *write = drafted_post(kept_text(
            text_format(BODY("{required: [note, code], properties: {%s}}"), cases[i][0])));
        assert_value_is(json_object_get(write, "json"), cases[i][1]);
        assert_value_is(json_object_get(write, "marker"), cases[i][2]);
    }
    assert_value_is(
        json_object_get(
            drafted_post(BODY(
                "{properties: {password: {}, metadata: {additionalProperties: {type: string}}}}")),
            "json"),
        "{metadata: {note: '{{marker}}'}}");
}

static void the_key_travels_where_the_file_says(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "{header: Idempotency-Key, quoted: false}"},
        {"parameters: [{name: Request-Id, in: header}, {name: X-Idempotency, in: header, example: "
         "'\"k\"'}]",
         "{header: X-Idempotency, quoted: true}"},
        {"parameters: [{name: Shop-Token, in: header, description: Makes it idempotent.}]",
         "{header: Shop-Token, quoted: false}"},
        {BODY("{required: [meta], properties: {meta: {properties: {ClientToken: {}}}}}"),
         "{json: /meta/ClientToken}"},
        {"requestBody: {content: {application/x-www-form-urlencoded: {example: {idempotencyKey: "
         "k}}}}",
         "{form: idempotencyKey}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_value_is(json_object_get(drafted_post(cases[i][0]), "key"), cases[i][1]);
    json_t *write = drafted_post("parameters: [{name: idempotency_key, in: query}]");
    assert_string_equal(member_text(write, "request"), "POST /a?idempotency_key={{key}}");
    assert_null(json_object_get(write, "key"));
}

static json_t *secured(const char *requirements)
{
    return drafted(kept_text(text_format(
        HEAD
        "security: [{jwt: []}]\npaths: {/a: {post: {%s}}}\n"
        "components: {securitySchemes: {jwt: {type: oauth2}, login: {type: http, scheme: Basic},"
        "shopKey: {type: apiKey, in: query, name: k}, visit: {type: apiKey, in: cookie, name: "
        "sid}}}",
        requirements)));
}

static void credentials_become_variables(void **state)
{
    (void)state;
    assert_value_is(json_at(secured(""), "/headers"),
                    "{Authorization: 'Bearer {{env.IDEMRIG_JWT}}'}");
    assert_null(json_at(secured("security: []"), "/headers"));
    assert_value_is(json_at(secured("security: [{login: []}]"), "/headers/Authorization"),
                    "'Basic {{env.IDEMRIG_LOGIN_USER}}:{{env.IDEMRIG_LOGIN_PASSWORD}}'");
    json_t *write = secured("security: [{shopKey: [], visit: []}]");
    assert_value_is(json_at(write, "/request"), "'POST /a?k={{env.IDEMRIG_SHOP_KEY}}'");
    assert_value_is(json_at(write, "/headers"), "{Cookie: 'sid={{env.IDEMRIG_VISIT_SECRET}}'}");
    assert_value_is(
        json_at(
            secured("security: [], parameters: [{name: X-Api-Key, in: header, required: true}]"),
            "/headers"),
        "{X-Api-Key: '{{env.IDEMRIG_X_API_KEY}}'}");

    setenv("IDEMRIG_JWT", "a", 1);
    assert_mentions(json_string_value(json_at(secured("security: [{login: []}, {}, {jwt: []}]"),
                                              "/headers/Authorization")),
                    "Bearer");
    unsetenv("IDEMRIG_JWT");
}

static void parents_are_made_first_and_once(void **state)
{
    (void)state;
    json_t *write = drafted(HEAD "paths:\n"
                                 "  /companies: {post: {requestBody: {content: {application/json: "
                                 "{example: {userId: 1}}}}}}\n"
                                 "  /users: {post: {requestBody: {content: {application/json: "
                                 "{example: {company_id: 1}}}}}}\n"
                                 "  /plans: {get: {}}\n"
                                 "  /users/{name}/bills:\n    get: {}\n"
                                 "    post: {requestBody: {content: {application/json: {example: "
                                 "{plan: a, company_id: 2}}}}}\n");
    assert_value_is(json_at(write, "/before"),
                    "[{request: POST /companies, headers: {Idempotency-Key: '{{trial.uuid}}'}, "
                    "json: {userId: 1}, capture: {company_id: /id}},"
                    " {request: POST /users, headers: {Idempotency-Key: '{{trial.uuid}}-2'}, json: "
                    "{company_id: '{{company_id}}'}, capture: {user_id: /id}},"
                    " {request: GET /plans, capture: {plan_id: /0/id}}]");
    assert_value_is(json_at(write, "/json"), "{plan: '{{plan_id}}', company_id: '{{company_id}}'}");
    assert_value_is(json_at(write, "/effects"), "{request: 'GET /users/{{user_id}}/bills'}");
}

static void assert_pages(const char *parameter, const char *page, const char *expected)
{
    struct api *api = load(kept_text(
        text_format(HEAD "paths: {/a: {get: {parameters: [{name: %s, in: query}]}}}", parameter)));
    struct api_request request;
    assert_true(api_request_init(&request, api, api->operations.items[0]));
    struct sandbox_answer answer = {
        .status = 200, .body = page ? yaml(page) : NULL, .links_next = !page};
    json_t *next = paging_next(request.samples.items[0], &answer);
    assert_value_is(
        kept(next ? next : paging_after_last(request.samples.items[0], &answer, "/data", 50)),
        expected);
    api_request_release(&request);
    api_free(api);
}

static void the_next_page_is_found(void **state)
{
    (void)state;
    assert_pages("page", NULL, "{header: Link}");
    assert_pages("page", "{previous: null, next: 'http://a/?page=2'}", "/next");
    assert_pages("page", "{_links: {next: {href: '/a?page=2'}}}", "/_links/next/href");
    assert_pages("page", "{meta: {next_page: 2}}", "{cursor: /meta/next_page, query: page}");
    assert_pages("pageToken", "{nextPageToken: abc}", "{cursor: /nextPageToken, query: pageToken}");
    assert_pages("starting_after", "{data: [{id: a}]}",
                 "{cursor: /data/49/id, query: starting_after}");
    assert_pages("offset", "{data: [{id: a, next: b}], total: 9}", NULL);
}

static void operations_get_names_that_a_target_takes(void **state)
{
    (void)state;
    struct api *api = load(
        HEAD
        "paths: {/api/v1/orders: {post: {}}, /v2/orders/: {post: {}}, '/orders/{o}': {patch: {}},"
        "/: {post: {}}, '/3ds/{x}:run': {post: {}}, "
        "/a-very-long-path/that-goes-on/and-on-and-on/to/its/end: {post: {}}}");
    json_t *names = kept(json_array());
    list_foreach (const struct api_operation, operation, &api->operations)
        json_array_append_new(names, json_string(operation->name));
    assert_value_is(names, "[orders, orders-2, patch-orders-id, post, post-3ds-run, "
                           "goes-on-and-on-and-on-to-its-end]");
    api_free(api);
}

static void references_reach_files_and_anchors(void **state)
{
    (void)state;
    mkdir("parts", S_IRWXU);
    typed_file("parts/a b.json", "{\"x/y\": {\"$ref\": \"../api.yaml#/components/schemas/Five\"}}");
    assert_body("{$ref: 'parts/a%20b.json#/x~1y'}", "Five: {const: 5}", "5");
    assert_body("{$ref: '#six'}", "Six: {$anchor: six, const: 6}", "6");
    assert_body(REF("Own"), "Own: {$id: own, $ref: '#/$defs/n', $defs: {n: {const: 7}}}", "7");
    assert_body("{required: [default], properties: {default: " REF("Five") "}}", "Five: {const: 5}",
                "{default: 5}");
    assert_body("{example: {$ref: '#/paths'}}", "", "{$ref: '#/paths'}");
}

static void a_dead_end_matters_only_where_it_is_needed(void **state)
{
    (void)state;
    assert_body("{properties: {a: {$ref: 'https://schemas.invalid/a'}, b: " REF("Gone") "}}", "",
                "{}");
    assert_mentions(json_string_value(request_for("{$ref: 'https://schemas.invalid/a'}", "")),
                    "never fetched");
    assert_mentions(json_string_value(request_for("{$ref: /absolute.yaml}", "")), "never fetched");
    assert_mentions(json_string_value(request_for(REF("Gone"), "")),
                    "api.yaml:2:79: this $ref names something that is not there");
}

static void bad_files_are_refused_at_their_place(void **state)
{
    (void)state;
    assert_refused("swagger: '2.0'", "api.yaml:1:10: this is Swagger 2.0");
    assert_refused("[1]", "api.yaml:1:1: this is no OpenAPI file");
    assert_refused(HEAD "paths: {/a: [", "api.yaml:3:1: did not find");
    assert_refused(HEAD "paths: []", "api.yaml:2:1: expected `paths`");
    assert_refused(HEAD "paths:\n  /b: {}\n  a: {}", "api.yaml:4:3: a path starts with /");
    assert_refused(HEAD "paths:\n  /a:\n    post: 7", "api.yaml:4:11: expected a map");
    assert_refused(HEAD "paths: {/a: {parameters: [{name: a, in: path},\n  {name: b}]}}",
                   "api.yaml:3:3: a parameter needs");
    assert_refused(HEAD "paths: {/a: {$ref: '#/paths/~1a'}}",
                   "api.yaml:2:20: this $ref leads only back to itself");
    assert_refused(HEAD "paths: &p {/a: *p}", "api.yaml:2:16: no anchor &p is complete");
    typed_file("b.yaml", "\n$ref: api.yaml#/paths/~1a");
    assert_refused(HEAD "paths: {/a: {$ref: b.yaml}}", "leads only back to itself");
    typed_file("b.yaml", "a: 1\na: 2");
    assert_refused(HEAD "paths: {/a: {$ref: b.yaml}}", "b.yaml:2:1: duplicate key");
    typed_file("notes.txt", "a: 1");
    assert_refused(HEAD "paths: {/a: {$ref: notes.txt}}",
                   "api.yaml:2:20: this $ref names something other than");
    assert_int_equal(mkfifo("pipe.yaml", S_IRWXU), 0);
    assert_refused(HEAD "paths: {/a: {$ref: pipe.yaml}}", "names something other than");
}

static void large_files_are_read_up_to_a_limit(void **state)
{
    (void)state;
    struct buffer text = {0};
    buffer_printf(&text, "{\"openapi\": \"3.0.3\", \"x-odd\": \"\x7F\xC2\x92\", \"paths\": "
                         "{\"/a\": {\"post\": {}}}, \"x-more\": [");
    while (text.size < 2 << 20)
        buffer_printf(&text, "\"some text\", ");
    buffer_printf(&text, "0]}");
    assert_value_is(first_request(text.data), "{request: POST /a}");
    buffer_release(&text);

    struct error error;
    assert_int_equal(truncate("api.yaml", LARGEST_FOREIGN_FILE + 1), 0);
    assert_null(api_load("api.yaml", &error));
    assert_mentions(error.text, "api.yaml: it is larger than the limit");

    buffer_printf(&text, HEAD "x-0: &a0 [0, 0, 0, 0]\n");
    for (int i = 1; i < 30; i++)
        buffer_printf(&text, "x-%d: &a%d [*a%d, *a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1,
                      i - 1);
    assert_refused(text.data, "more than the limit of 1000000 values");
    buffer_release(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_keep_to_their_schemas),
        cmocka_unit_test(patterns_give_text_that_matches),
        cmocka_unit_test(objects_get_what_they_require),
        cmocka_unit_test(a_recursive_schema_gives_a_finite_body),
        cmocka_unit_test(a_schema_that_explodes_is_given_up),
        cmocka_unit_test(parameters_land_where_they_belong),
        cmocka_unit_test(bodies_take_their_media_type),
        cmocka_unit_test(the_files_text_stays_text),
        cmocka_unit_test(the_marker_goes_where_it_fits),
        cmocka_unit_test(the_key_travels_where_the_file_says),
        cmocka_unit_test(credentials_become_variables),
        cmocka_unit_test(parents_are_made_first_and_once),
        cmocka_unit_test(the_next_page_is_found),
        cmocka_unit_test(operations_get_names_that_a_target_takes),
        cmocka_unit_test(references_reach_files_and_anchors),
        cmocka_unit_test(a_dead_end_matters_only_where_it_is_needed),
        cmocka_unit_test(bad_files_are_refused_at_their_place),
        cmocka_unit_test(large_files_are_read_up_to_a_limit),
    };
    return cmocka_run_group_tests(tests, typed_files_enter, typed_files_leave);
}
