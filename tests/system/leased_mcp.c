/* The leased reference's MCP endpoint: its protocol, and what it shares with the HTTP routes. */
#include "tests/support/leased.h"

#include <string.h>

#define RPC(method, params) \
    "{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"" method "\",\"params\":{" params "}}"
#define TOOL(name, arguments) \
    RPC("tools/call", "\"name\":\"" name "\",\"arguments\":{\"document\":\"notes\"," arguments "}")
#define INSERT_TEXT(text) TOOL("insert", "\"after\":\"top\",\"op_key\":\"k\",\"text\":\"" text "\"")

static long post(const char *message)
{
    return leased_call("POST", "/mcp", HEADERS(ADA), message);
}

/* Borrowed from the latest answer. */
static json_t *result(const char *member)
{
    return json_object_get(json_object_get(leased_last.json, "result"), member);
}

static void assert_rpc_error(long status, long expected_status, int code)
{
    assert_int_equal(status, expected_status);
    json_t *error = json_object_get(leased_last.json, "error");
    assert_int_equal(json_integer_value(json_object_get(error, "code")), code);
}

static void the_handshake_agrees_on_a_version_and_lists_the_tools(void **state)
{
    (void)state;
    assert_int_equal(post(RPC("initialize", "\"protocolVersion\":\"2025-06-18\"")), 200);
    assert_string_equal(json_string_value(result("protocolVersion")), "2025-06-18");
    assert_int_equal(post(RPC("initialize", "\"protocolVersion\":\"1999-01-01\"")), 200);
    assert_string_equal(json_string_value(result("protocolVersion")), "2025-11-25");
    assert_int_equal(post("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}"), 202);
    assert_int_equal(post(RPC("tools/list", "")), 200);
    assert_int_equal(json_array_size(result("tools")), 5);
    assert_non_null(strstr(leased_last.body, "\"op_key\""));
}

static void what_is_not_the_protocol_is_rejected(void **state)
{
    (void)state;
    assert_rpc_error(post("{"), 400, -32700);
    assert_rpc_error(post("[]"), 400, -32600);
    assert_rpc_error(post(RPC("dance", "")), 200, -32601);
    assert_rpc_error(post(TOOL("dance", "\"a\":1")), 200, -32602);
    assert_int_equal(leased_call("GET", "/mcp", HEADERS(ADA), NULL), 405);
    const char *call = INSERT_TEXT("hello");
    assert_int_equal(leased_call("POST", "/mcp", HEADERS(ADA, "Origin: null"), call), 403);
    assert_int_equal(leased_call("POST", "/mcp", HEADERS(ADA, "MCP-Protocol-Version: 1"), call),
                     400);
    assert_int_equal(leased_call("POST", "/mcp", HEADERS(KEY), call), 401);
    leased_assert_blocks("", "");
}

static void a_tool_call_and_its_http_twin_are_one_operation(void **state)
{
    (void)state;
    assert_int_equal(post(INSERT_TEXT("hello")), 200);
    assert_true(json_is_false(result("isError")));
    assert_null(result("_meta"));
    json_t *first = json_incref(result("structuredContent"));

    assert_int_equal(post(INSERT_TEXT("hello")), 200);
    assert_true(json_equal(result("structuredContent"), first));
    assert_true(json_is_true(json_object_get(result("_meta"), "replayed")));
    assert_int_equal(leased_insert(HEADERS(ADA, KEY), HELLO), 201);
    assert_true(json_equal(leased_last.json, first));
    json_decref(first);
    leased_assert_blocks("", "hello ");
}

static void a_refusal_has_the_code_and_hint_that_http_gives(void **state)
{
    (void)state;
    assert_int_equal(post(INSERT_TEXT("first")), 200);
    assert_int_equal(post(INSERT_TEXT("hello")), 200);
    assert_true(json_is_true(result("isError")));
    json_t *refusal = json_incref(result("structuredContent"));
    leased_assert_error(leased_insert(HEADERS(ADA, KEY), HELLO), 422, "idempotency_key_reused");
    assert_true(json_equal(leased_last.json, refusal));
    json_decref(refusal);
}

static void arguments_stand_in_for_the_path_and_the_query(void **state)
{
    (void)state;
    assert_int_equal(post(TOOL("append", "\"text\":\"a\",\"draft\":true")), 200);
    assert_true(json_is_true(json_object_get(result("structuredContent"), "draft")));
    assert_int_equal(post(TOOL("append", "\"text\":\"b\"")), 200);
    assert_int_equal(post(TOOL("list_blocks", "\"containing\":\"b\"")), 200);
    assert_int_equal(json_array_size(json_object_get(result("structuredContent"), "blocks")), 1);
    assert_int_equal(post(TOOL("delete_block", "\"block\":1")), 200);
    leased_assert_blocks("", "b ");

    post(RPC("tools/call",
             "\"name\":\"show_document\",\"arguments\":{\"document\":\"notes/patches\"}"));
    assert_true(json_is_true(result("isError")));
}

#define TEST(name) cmocka_unit_test_setup(name, leased_empty_workspace)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_handshake_agrees_on_a_version_and_lists_the_tools),
        TEST(what_is_not_the_protocol_is_rejected),
        TEST(a_tool_call_and_its_http_twin_are_one_operation),
        TEST(a_refusal_has_the_code_and_hint_that_http_gives),
        TEST(arguments_stand_in_for_the_path_and_the_query),
    };
    return cmocka_run_group_tests(tests, leased_start, leased_stop);
}
