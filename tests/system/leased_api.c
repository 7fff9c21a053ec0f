/*
 * What is particular to the leased reference, and so pinned by no scenario: its documents, its
 * error codes and its answer forms. Set LEASED_DATABASE to a postgresql:// URI to run it there.
 */
#include "tests/support/leased.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

/* For what libcurl's header API cannot carry. */
static long send_raw(const char *request, size_t size)
{
    CURL *curl = leased_new_client("/");
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    assert_int_equal(curl_easy_perform(curl), CURLE_OK);
    size_t moved = 0;
    assert_int_equal(curl_easy_send(curl, request, size, &moved), CURLE_OK);
    assert_int_equal(moved, size);

    struct pollfd readable = {.events = POLLIN};
    curl_easy_getinfo(curl, CURLINFO_ACTIVESOCKET, &readable.fd);
    assert_int_equal(poll(&readable, 1, PATIENCE_S * 1000), 1);
    char start[sizeof "HTTP/1.1 200"] = "";
    assert_int_equal(curl_easy_recv(curl, start, sizeof start - 1, &moved), CURLE_OK);
    curl_easy_cleanup(curl);
    return strtol(start + strlen("HTTP/1.1 "), NULL, 10);
}

static void blocks_are_read_in_document_order(void **state)
{
    (void)state;
    assert_int_equal(
        leased_call("POST", "/documents/notes/append", HEADERS(ADA), "{\"text\": \"d\"}"), 201);
    assert_int_equal(leased_insert(HEADERS(ADA), "{\"after\": \"top\", \"text\": \"b\"}"), 201);
    assert_int_equal(leased_insert(HEADERS(ADA), "{\"after\": \"top\", \"text\": \"a\"}"), 201);
    assert_int_equal(leased_insert(HEADERS(BOB), "{\"after\": 2, \"text\": \"c\"}"), 201);
    assert_int_equal(leased_insert(HEADERS(BOB), "{\"after\": 1, \"text\": \"e\"}"), 201);
    leased_assert_error(leased_insert(HEADERS(ADA), "{\"after\": 9, \"text\": \"x\"}"), 400,
                        "unknown_anchor");
    leased_assert_blocks("", "a b c d e ");
    leased_assert_blocks("?mine=true", "a b d ");
    leased_assert_blocks("?containing=c", "c ");
    leased_assert_blocks("?containing=%25", "");
}

static void a_write_without_a_key_applies_each_time(void **state)
{
    (void)state;
    assert_int_equal(leased_insert(HEADERS(ADA), HELLO), 201);
    assert_int_equal(leased_insert(HEADERS(ADA), HELLO), 201);
    leased_assert_blocks("", "hello hello ");
}

static void a_replay_keeps_every_header_but_the_cookie(void **state)
{
    (void)state;
    assert_int_equal(leased_insert(HEADERS(ADA, KEY), HELLO), 201);
    assert_string_equal(leased_header("Idempotent-Replayed"), "");
    assert_string_not_equal(leased_header("Set-Cookie"), "");

    assert_int_equal(
        leased_insert(HEADERS(ADA), "{\"text\":\"hello\",\"op_key\":\"k\",\"after\":\"top\"}"),
        201);
    assert_string_equal(leased_header("Idempotent-Replayed"), "true");
    assert_string_equal(leased_header("Location"), "/documents/notes/blocks/1");
    assert_string_equal(leased_header("ETag"), "\"1\"");
    assert_string_equal(leased_header("Set-Cookie"), "");
    leased_assert_blocks("", "hello ");
}

static void assert_form_replays(const char *key, const char *wish, long status, size_t size)
{
    assert_int_equal(leased_insert(HEADERS(ADA, key, wish), HELLO), status);
    assert_int_equal(leased_last.size, size);
    char *first = leased_last.body;
    leased_last.body = NULL;
    assert_int_equal(leased_insert(HEADERS(ADA, key), HELLO), status);
    assert_int_equal(leased_last.size, size);
    assert_memory_equal(leased_last.body, first, size);
    free(first);
}

static void each_form_of_answer_replays_byte_for_byte(void **state)
{
    (void)state;
    assert_form_replays(KEY "1", "Prefer: return=minimal", 204, 0);
    assert_form_replays(KEY "2", "Accept: application/octet-stream", 201, 8 + 32);
    assert_memory_equal(leased_last.body, "\0\0\0\0\0\0\0\2", 8);
    assert_form_replays(KEY "3", "Accept: image/x-portable-graymap", 201,
                        strlen("P5 1024 1024 255\n") + 1024 * 1024);
    assert_form_replays(KEY "4", "Accept: application/x-ndjson", 201,
                        strlen("{\"block\":{\"workspace\":\"acme\",\"document\":\"notes\",\"id\":4,"
                               "\"author\":\"ada\",\"draft\":false,\"text\":\"hello\"}}\n"
                               "{\"seq\":4}\n"));
    assert_string_equal(leased_header("Transfer-Encoding"), "chunked");
}

static void a_refusal_changes_nothing_and_frees_the_key(void **state)
{
    (void)state;
    const char **keyed = HEADERS(ADA, KEY);
    leased_assert_error(leased_insert(keyed, "[1]"), 400, "invalid_body");
    leased_assert_error(leased_insert(keyed, "{\"after\":\"top\",\"text\":\"a\\u0000b\"}"), 400,
                        "invalid_text");
    leased_assert_error(leased_insert(keyed, "{\"after\":\"top\",\"text\":\"a\",\"base_seq\":7}"),
                        412, "seq_conflict");
    assert_int_equal(leased_insert(keyed, "{\"after\":\"top\",\"text\":\"a\",\"base_seq\":0}"),
                     201);
    assert_int_equal(leased_insert(keyed, "{\"after\":\"top\",\"text\":\"a\",\"base_seq\":0}"),
                     201);
    leased_assert_error(leased_insert(keyed, HELLO), 422, "idempotency_key_reused");
    leased_assert_blocks("", "a ");
}

static void a_replay_needs_a_valid_token(void **state)
{
    (void)state;
    assert_int_equal(leased_insert(HEADERS(ADA, KEY), HELLO), 201);
    leased_assert_error(leased_insert(HEADERS(KEY), HELLO), 401, "unauthorized");
    leased_assert_error(leased_insert(HEADERS("Authorization: Bearer nobody", KEY), HELLO), 401,
                        "unauthorized");
}

static void a_key_is_up_to_255_opaque_bytes(void **state)
{
    (void)state;
    char line[512];
    snprintf(line, sizeof line, "Idempotency-Key: %0255d", 0);
    assert_int_equal(leased_insert(HEADERS(ADA, line), HELLO), 201);
    assert_int_equal(leased_insert(HEADERS(ADA, "Idempotency-Key: \xff'\\"), HELLO), 201);

    snprintf(line, sizeof line, "Idempotency-Key: %0256d", 0);
    const char *invalid = "idempotency_key_invalid";
    leased_assert_error(leased_insert(HEADERS(ADA, line), HELLO), 400, invalid);
    leased_assert_error(leased_insert(HEADERS(ADA, "Idempotency-Key;"), HELLO), 400, invalid);
    leased_assert_error(leased_insert(HEADERS(ADA, KEY, KEY "2"), HELLO), 400, invalid);
    leased_assert_error(leased_insert(HEADERS(ADA), "{\"op_key\": 7}"), 400, invalid);
    leased_assert_error(leased_insert(HEADERS(ADA), "{\"op_key\": \"a\\u0000b\"}"), 400, invalid);
    leased_assert_error(leased_insert(HEADERS(ADA, KEY), "{\"op_key\": \"K\"}"), 400,
                        "idempotency_keys_disagree");
    leased_assert_blocks("", "hello hello ");
}

#define RAW_APPEND(lines)                                                                   \
    "POST /documents/notes/append HTTP/1.1\r\nHost: leased\r\nContent-Length: 12\r\n" lines \
    "\r\n\r\n{\"text\":\"a\"}"
#define SEND_RAW(lines) send_raw(RAW_APPEND(lines), sizeof RAW_APPEND(lines) - 1)

static void a_nul_in_the_key_header_is_refused(void **state)
{
    (void)state;
    assert_int_equal(SEND_RAW(ADA "\r\n" KEY), 201);
    assert_int_equal(SEND_RAW(ADA "\r\n" KEY "\0x"), 400);
    assert_int_equal(SEND_RAW(ADA "\r\n" KEY "\0"), 400);
    assert_int_equal(SEND_RAW(KEY "\0x\r\n" ADA), 400);
    assert_int_equal(SEND_RAW(KEY "\0\r\n" ADA), 400);
    leased_assert_blocks("", "a ");
}

static void a_delete_replays_and_leaves_the_key_of_the_insert(void **state)
{
    (void)state;
    const char *block = "/documents/notes/blocks/1";
    assert_int_equal(leased_insert(HEADERS(ADA, KEY), HELLO), 201);
    assert_int_equal(leased_call("GET", block, HEADERS(ADA), NULL), 200);
    assert_int_equal(leased_call("DELETE", block, HEADERS(ADA, KEY "2"), NULL), 204);
    assert_int_equal(leased_call("DELETE", block, HEADERS(ADA, KEY "2"), NULL), 204);
    leased_assert_error(leased_call("DELETE", block, HEADERS(ADA), NULL), 404, "not_found");
    assert_int_equal(leased_insert(HEADERS(ADA, KEY), HELLO), 201);
    leased_assert_blocks("", "");
}

static void a_purge_spares_other_workspaces(void **state)
{
    (void)state;
    const char **zenith = HEADERS("Authorization: Bearer ada-at-zenith", KEY);
    assert_int_equal(leased_insert(zenith, HELLO), 201);
    assert_int_equal(leased_insert(HEADERS(BOB, KEY), HELLO), 201);
    assert_int_equal(leased_call("DELETE", "/workspace", HEADERS(ADA), NULL), 204);

    assert_int_equal(leased_insert(HEADERS(BOB, KEY), HELLO), 201);
    assert_string_equal(leased_header("Idempotent-Replayed"), "");
    assert_int_equal(leased_insert(zenith, HELLO), 201);
    assert_string_equal(leased_header("Idempotent-Replayed"), "true");
    assert_int_equal(leased_call("GET", "/workspace/export", zenith, NULL), 200);
    assert_int_equal(json_array_size(json_object_get(leased_last.json, "blocks")), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(blocks_are_read_in_document_order, leased_empty_workspace),
        cmocka_unit_test_setup(a_write_without_a_key_applies_each_time, leased_empty_workspace),
        cmocka_unit_test_setup(a_replay_keeps_every_header_but_the_cookie, leased_empty_workspace),
        cmocka_unit_test_setup(each_form_of_answer_replays_byte_for_byte, leased_empty_workspace),
        cmocka_unit_test_setup(a_refusal_changes_nothing_and_frees_the_key, leased_empty_workspace),
        cmocka_unit_test_setup(a_replay_needs_a_valid_token, leased_empty_workspace),
        cmocka_unit_test_setup(a_key_is_up_to_255_opaque_bytes, leased_empty_workspace),
        cmocka_unit_test_setup(a_nul_in_the_key_header_is_refused, leased_empty_workspace),
        cmocka_unit_test_setup(a_delete_replays_and_leaves_the_key_of_the_insert,
                               leased_empty_workspace),
        cmocka_unit_test_setup(a_purge_spares_other_workspaces, leased_empty_workspace),
    };
    return cmocka_run_group_tests(tests, leased_start, leased_stop);
}
