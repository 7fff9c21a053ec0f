/*
 * What is particular to the leased reference, and so pinned by no scenario: its documents, its
 * error codes and its answer forms. Set LEASED_DATABASE to a postgresql:// URI to run it there.
 */
#include <curl/curl.h>
#include <ftw.h>
#include <jansson.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define ADA "Authorization: Bearer ada-at-acme"
#define BOB "Authorization: Bearer bob-at-acme"
#define KEY "Idempotency-Key: k"
#define INSERT "/documents/notes/insert"
#define HELLO "{\"after\": \"top\", \"text\": \"hello\"}"
#define HEADERS(...) ((const char *[]){__VA_ARGS__, NULL})

enum { PATIENCE_S = 30 };

static struct {
    char folder[32];
    pid_t pid;
    char url[64];
} server = {.folder = "/tmp/leased-api-XXXXXX"};

/* The answer to the latest call. */
static struct {
    CURL *curl;
    char *body;
    size_t size;
    json_t *json;
} last;

static void forget_answer(void)
{
    curl_easy_cleanup(last.curl);
    free(last.body);
    json_decref(last.json);
    memset(&last, 0, sizeof last);
}

static CURL *new_client(const char *path)
{
    char url[256];
    snprintf(url, sizeof url, "%s%s", server.url, path);
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)PATIENCE_S);
    return curl;
}

/* Returns the status. */
static long call(const char *method, const char *path, const char **headers, const char *body)
{
    forget_answer();
    struct curl_slist *lines = NULL;
    for (; *headers; headers++)
        lines = curl_slist_append(lines, *headers);
    FILE *received = open_memstream(&last.body, &last.size);
    last.curl = new_client(path);
    if (body)
        curl_easy_setopt(last.curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(last.curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(last.curl, CURLOPT_HTTPHEADER, lines);
    curl_easy_setopt(last.curl, CURLOPT_WRITEDATA, received);
    CURLcode result = curl_easy_perform(last.curl);
    fclose(received);
    curl_slist_free_all(lines);
    assert_int_equal(result, CURLE_OK);

    long status = 0;
    curl_easy_getinfo(last.curl, CURLINFO_RESPONSE_CODE, &status);
    last.json = json_loadb(last.body, last.size, 0, NULL);
    return status;
}

static long insert(const char **headers, const char *body)
{
    return call("POST", INSERT, headers, body);
}

/* For what libcurl's header API cannot carry. */
static long send_raw(const char *request, size_t size)
{
    CURL *curl = new_client("/");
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

/* Of the latest answer; empty if it is absent. */
static const char *header(const char *name)
{
    struct curl_header *found = NULL;
    return curl_easy_header(last.curl, name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK
               ? found->value
               : "";
}

static void assert_error(long status, long expected_status, const char *expected_code)
{
    const char *code = "";
    const char *message = "";
    const char *hint = "";
    assert_int_equal(status, expected_status);
    assert_int_equal(json_unpack(last.json, "{s:{s:s, s:s, s:s}}", "error", "code", &code,
                                 "message", &message, "hint", &hint),
                     0);
    assert_string_equal(code, expected_code);
    assert_true(*message && *hint);
}

/* `expected` is the texts of the blocks, each followed by a space. */
static void assert_blocks(const char *query, const char *expected)
{
    char path[128];
    snprintf(path, sizeof path, "/documents/notes/blocks%s", query);
    assert_int_equal(call("GET", path, HEADERS(ADA), NULL), 200);
    char texts[256] = "";
    size_t i = 0;
    json_t *block = NULL;
    json_array_foreach (json_object_get(last.json, "blocks"), i, block)
        snprintf(texts + strlen(texts), sizeof texts - strlen(texts), "%s ",
                 json_string_value(json_object_get(block, "text")));
    assert_string_equal(texts, expected);
}

static void blocks_are_read_in_document_order(void **state)
{
    (void)state;
    assert_int_equal(call("POST", "/documents/notes/append", HEADERS(ADA), "{\"text\": \"d\"}"),
                     201);
    assert_int_equal(insert(HEADERS(ADA), "{\"after\": \"top\", \"text\": \"b\"}"), 201);
    assert_int_equal(insert(HEADERS(ADA), "{\"after\": \"top\", \"text\": \"a\"}"), 201);
    assert_int_equal(insert(HEADERS(BOB), "{\"after\": 2, \"text\": \"c\"}"), 201);
    assert_int_equal(insert(HEADERS(BOB), "{\"after\": 1, \"text\": \"e\"}"), 201);
    assert_error(insert(HEADERS(ADA), "{\"after\": 9, \"text\": \"x\"}"), 400, "unknown_anchor");
    assert_blocks("", "a b c d e ");
    assert_blocks("?mine=true", "a b d ");
    assert_blocks("?containing=c", "c ");
    assert_blocks("?containing=%25", "");
}

static void a_write_without_a_key_applies_each_time(void **state)
{
    (void)state;
    assert_int_equal(insert(HEADERS(ADA), HELLO), 201);
    assert_int_equal(insert(HEADERS(ADA), HELLO), 201);
    assert_blocks("", "hello hello ");
}

static void a_replay_keeps_every_header_but_the_cookie(void **state)
{
    (void)state;
    assert_int_equal(insert(HEADERS(ADA, KEY), HELLO), 201);
    assert_string_equal(header("Idempotent-Replayed"), "");
    assert_string_not_equal(header("Set-Cookie"), "");

    assert_int_equal(
        insert(HEADERS(ADA), "{\"text\":\"hello\",\"op_key\":\"k\",\"after\":\"top\"}"), 201);
    assert_string_equal(header("Idempotent-Replayed"), "true");
    assert_string_equal(header("Location"), "/documents/notes/blocks/1");
    assert_string_equal(header("ETag"), "\"1\"");
    assert_string_equal(header("Set-Cookie"), "");
    assert_blocks("", "hello ");
}

static void assert_form_replays(const char *key, const char *wish, long status, size_t size)
{
    assert_int_equal(insert(HEADERS(ADA, key, wish), HELLO), status);
    assert_int_equal(last.size, size);
    char *first = last.body;
    last.body = NULL;
    assert_int_equal(insert(HEADERS(ADA, key), HELLO), status);
    assert_int_equal(last.size, size);
    assert_memory_equal(last.body, first, size);
    free(first);
}

static void each_form_of_answer_replays_byte_for_byte(void **state)
{
    (void)state;
    assert_form_replays(KEY "1", "Prefer: return=minimal", 204, 0);
    assert_form_replays(KEY "2", "Accept: application/octet-stream", 201, 8 + 32);
    assert_memory_equal(last.body, "\0\0\0\0\0\0\0\2", 8);
    assert_form_replays(KEY "3", "Accept: image/x-portable-graymap", 201,
                        strlen("P5 1024 1024 255\n") + 1024 * 1024);
    assert_form_replays(KEY "4", "Accept: application/x-ndjson", 201,
                        strlen("{\"block\":{\"workspace\":\"acme\",\"document\":\"notes\",\"id\":4,"
                               "\"author\":\"ada\",\"draft\":false,\"text\":\"hello\"}}\n"
                               "{\"seq\":4}\n"));
    assert_string_equal(header("Transfer-Encoding"), "chunked");
}

static void a_refusal_changes_nothing_and_frees_the_key(void **state)
{
    (void)state;
    const char **keyed = HEADERS(ADA, KEY);
    assert_error(insert(keyed, "[1]"), 400, "invalid_body");
    assert_error(insert(keyed, "{\"after\":\"top\",\"text\":\"a\\u0000b\"}"), 400, "invalid_text");
    assert_error(insert(keyed, "{\"after\":\"top\",\"text\":\"a\",\"base_seq\":7}"), 412,
                 "seq_conflict");
    assert_int_equal(insert(keyed, "{\"after\":\"top\",\"text\":\"a\",\"base_seq\":0}"), 201);
    assert_int_equal(insert(keyed, "{\"after\":\"top\",\"text\":\"a\",\"base_seq\":0}"), 201);
    assert_error(insert(keyed, HELLO), 422, "idempotency_key_reused");
    assert_blocks("", "a ");
}

static void a_replay_needs_a_valid_token(void **state)
{
    (void)state;
    assert_int_equal(insert(HEADERS(ADA, KEY), HELLO), 201);
    assert_error(insert(HEADERS(KEY), HELLO), 401, "unauthorized");
    assert_error(insert(HEADERS("Authorization: Bearer nobody", KEY), HELLO), 401, "unauthorized");
}

static void a_key_is_up_to_255_opaque_bytes(void **state)
{
    (void)state;
    char line[512];
    snprintf(line, sizeof line, "Idempotency-Key: %0255d", 0);
    assert_int_equal(insert(HEADERS(ADA, line), HELLO), 201);
    assert_int_equal(insert(HEADERS(ADA, "Idempotency-Key: \xff'\\"), HELLO), 201);

    snprintf(line, sizeof line, "Idempotency-Key: %0256d", 0);
    const char *invalid = "idempotency_key_invalid";
    assert_error(insert(HEADERS(ADA, line), HELLO), 400, invalid);
    assert_error(insert(HEADERS(ADA, "Idempotency-Key;"), HELLO), 400, invalid);
    assert_error(insert(HEADERS(ADA, KEY, KEY "2"), HELLO), 400, invalid);
    assert_error(insert(HEADERS(ADA), "{\"op_key\": 7}"), 400, invalid);
    assert_error(insert(HEADERS(ADA), "{\"op_key\": \"a\\u0000b\"}"), 400, invalid);
    assert_error(insert(HEADERS(ADA, KEY), "{\"op_key\": \"K\"}"), 400,
                 "idempotency_keys_disagree");
    assert_blocks("", "hello hello ");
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
    assert_blocks("", "a ");
}

static void a_delete_replays_and_leaves_the_key_of_the_insert(void **state)
{
    (void)state;
    const char *block = "/documents/notes/blocks/1";
    assert_int_equal(insert(HEADERS(ADA, KEY), HELLO), 201);
    assert_int_equal(call("GET", block, HEADERS(ADA), NULL), 200);
    assert_int_equal(call("DELETE", block, HEADERS(ADA, KEY "2"), NULL), 204);
    assert_int_equal(call("DELETE", block, HEADERS(ADA, KEY "2"), NULL), 204);
    assert_error(call("DELETE", block, HEADERS(ADA), NULL), 404, "not_found");
    assert_int_equal(insert(HEADERS(ADA, KEY), HELLO), 201);
    assert_blocks("", "");
}

static void a_purge_spares_other_workspaces(void **state)
{
    (void)state;
    const char **zenith = HEADERS("Authorization: Bearer ada-at-zenith", KEY);
    assert_int_equal(insert(zenith, HELLO), 201);
    assert_int_equal(insert(HEADERS(BOB, KEY), HELLO), 201);
    assert_int_equal(call("DELETE", "/workspace", HEADERS(ADA), NULL), 204);

    assert_int_equal(insert(HEADERS(BOB, KEY), HELLO), 201);
    assert_string_equal(header("Idempotent-Replayed"), "");
    assert_int_equal(insert(zenith, HELLO), 201);
    assert_string_equal(header("Idempotent-Replayed"), "true");
    assert_int_equal(call("GET", "/workspace/export", zenith, NULL), 200);
    assert_int_equal(json_array_size(json_object_get(last.json, "blocks")), 1);
}

static void become_server(int output)
{
    char file[64];
    snprintf(file, sizeof file, "%s/leased.db", server.folder);
    const char *database = getenv("LEASED_DATABASE");
    setenv("DATABASE", database ? database : file, 1);
    setenv("ACCOUNTS", "fixtures/subjects/leased/accounts.json", 1);
    setenv("PORT", "0", 1);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    execl("build/leased", "leased", (char *)NULL);
    perror("build/leased");
    _exit(EXIT_FAILURE);
}

static int start_server(void **state)
{
    (void)state;
    int output[2];
    assert_non_null(mkdtemp(server.folder));
    assert_int_equal(pipe(output), 0);
    server.pid = fork();
    if (server.pid == 0)
        become_server(output[1]);
    close(output[1]);

    FILE *announcement = fdopen(output[0], "r");
    int found = fscanf(announcement, "listening on %63s", server.url);
    fclose(announcement);
    return found == 1 ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static int stop_server(void **state)
{
    (void)state;
    forget_answer();
    int status = -1;
    if (server.pid > 0 && kill(server.pid, SIGTERM) == 0)
        waitpid(server.pid, &status, 0);
    return nftw(server.folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0 && status == 0 ? 0 : -1;
}

static int empty_workspace(void **state)
{
    (void)state;
    return call("DELETE", "/workspace", HEADERS(ADA), NULL) == 204 ? 0 : -1;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(blocks_are_read_in_document_order, empty_workspace),
        cmocka_unit_test_setup(a_write_without_a_key_applies_each_time, empty_workspace),
        cmocka_unit_test_setup(a_replay_keeps_every_header_but_the_cookie, empty_workspace),
        cmocka_unit_test_setup(each_form_of_answer_replays_byte_for_byte, empty_workspace),
        cmocka_unit_test_setup(a_refusal_changes_nothing_and_frees_the_key, empty_workspace),
        cmocka_unit_test_setup(a_replay_needs_a_valid_token, empty_workspace),
        cmocka_unit_test_setup(a_key_is_up_to_255_opaque_bytes, empty_workspace),
        cmocka_unit_test_setup(a_nul_in_the_key_header_is_refused, empty_workspace),
        cmocka_unit_test_setup(a_delete_replays_and_leaves_the_key_of_the_insert, empty_workspace),
        cmocka_unit_test_setup(a_purge_spares_other_workspaces, empty_workspace),
    };
    return cmocka_run_group_tests(tests, start_server, stop_server);
}
