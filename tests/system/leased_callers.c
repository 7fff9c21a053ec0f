/* The calls that the leased client, editor and server make, as a scripted peer receives them. */
#include "tests/support/leased.h"

#include <microhttpd.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define PUBLISH "/documents/notes/publish"
#define SCRIPT(...) ((const unsigned[]){__VA_ARGS__, 0})
#define RUN(...) run((const char *[]){__VA_ARGS__, NULL})

enum { HANG_UP = 1, MOST_POSTS = 64, TEXT_SIZE = 128 };

static struct {
    struct MHD_Daemon *daemon;
    char url[64];
    unsigned script[MOST_POSTS]; /* a status for each POST */
    char events[4096];           /* the answer to a GET */
    _Atomic size_t post_count;
    struct {
        char key[TEXT_SIZE];
        char body[TEXT_SIZE];
    } posts[MOST_POSTS];
} peer;

static enum MHD_Result answer(struct MHD_Connection *connection, unsigned status, char *body)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(body), body, MHD_RESPMEM_MUST_COPY);
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static enum MHD_Result serve(void *unused, struct MHD_Connection *connection, const char *url,
                             const char *method, const char *version, const char *piece,
                             size_t *size, void **begun)
{
    (void)unused;
    (void)url;
    (void)version;
    if (strcmp(method, "GET") == 0)
        return answer(connection, 200, peer.events);
    if (peer.post_count == MOST_POSTS)
        return MHD_NO;
    if (!*begun || *size > 0) {
        char *body = peer.posts[peer.post_count].body;
        snprintf(body + strlen(body), TEXT_SIZE - strlen(body), "%.*s", (int)*size,
                 *size ? piece : "");
        *begun = body;
        *size = 0;
        return MHD_YES;
    }
    const char *key = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Idempotency-Key");
    snprintf(peer.posts[peer.post_count].key, TEXT_SIZE, "%s", key ? key : "");
    unsigned status = peer.script[peer.post_count++];
    return status == HANG_UP ? MHD_NO : answer(connection, status, "");
}

/* The script's last status repeats. */
static void expect_posts(const unsigned *script)
{
    memset(peer.posts, 0, sizeof peer.posts);
    for (size_t i = 0; i < MOST_POSTS; i++) {
        peer.script[i] = *script;
        script += script[1] != 0;
    }
    peer.post_count = 0;
}

static bool same_post(size_t one, size_t other)
{
    return *peer.posts[one].key && strcmp(peer.posts[one].key, peer.posts[other].key) == 0 &&
           strcmp(peer.posts[one].body, peer.posts[other].body) == 0;
}

/* Returns the exit status. */
static int run(const char **arguments)
{
    pid_t pid = fork();
    if (pid == 0) {
        alarm(2 * PATIENCE_S);
        execv(arguments[0], (char **)arguments);
        _exit(127);
    }
    int status = 0;
    assert_int_equal(waitpid(pid, &status, 0), pid);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static void assert_client(const unsigned *script, int exit_status, size_t attempts)
{
    expect_posts(script);
    assert_int_equal(RUN("build/leased-client", peer.url, "notes", "hello"), exit_status);
    assert_int_equal(peer.post_count, attempts);
    assert_true(same_post(0, attempts - 1));
}

static void the_client_retries_once_unless_it_was_refused(void **state)
{
    (void)state;
    assert_client(SCRIPT(201), 0, 1);
    assert_client(SCRIPT(503, 201), 0, 2);
    assert_client(SCRIPT(HANG_UP, 201), 0, 2);
    assert_client(SCRIPT(500), 3, 2);
    assert_client(SCRIPT(400), 1, 1);
    assert_client(SCRIPT(409), 3, 1);
}

static void the_client_makes_a_key_unless_it_is_given_one(void **state)
{
    (void)state;
    expect_posts(SCRIPT(201));
    assert_int_equal(RUN("build/leased-client", peer.url, "notes", "hello"), 0);
    assert_int_equal(RUN("build/leased-client", peer.url, "notes", "hello"), 0);
    assert_string_not_equal(peer.posts[0].key, peer.posts[1].key);
    assert_int_equal(RUN("build/leased-client", "--op-key", "k", peer.url, "notes", "hello"), 0);
    assert_string_equal(peer.posts[2].key, "k");
    assert_string_equal(peer.posts[2].body, "{\"after\":\"top\",\"text\":\"hello\"}");
    assert_int_equal(RUN("build/leased-client", "--op-key", "k\nA: b", peer.url, "notes", "x"), 2);
    assert_int_equal(peer.post_count, 3);
}

static void the_editor_remembers_its_last_32_patches_though_all_were_late(void **state)
{
    (void)state;
    FILE *events = fmemopen(peer.events, sizeof peer.events, "w");
    const int repeats[] = {0, 32, 0}; /* still known; new, and pushes 0 out; applied again */
    for (int i = 0; i < 35; i++)
        fprintf(events, "event: patch\ndata: {\"patch_id\":\"%02d\"}\n\n",
                i < 32 ? i : repeats[i - 32]);
    fclose(events);

    char path[64];
    snprintf(path, sizeof path, "%s/journal", leased.folder);
    expect_posts(SCRIPT(410));
    assert_int_equal(RUN("build/leased-editor", peer.url, "notes", path), 0);
    assert_int_equal(peer.post_count, 35);
    assert_string_equal(peer.posts[32].body, "{\"patch_id\":\"00\"}");

    char journal[1024] = "";
    FILE *file = fopen(path, "r");
    size_t size = fread(journal, 1, sizeof journal - 1, file);
    fclose(file);
    const size_t line = strlen("{\"patch_id\":\"00\"}\n");
    assert_int_equal(size, 34 * line);
    assert_string_equal(journal + 32 * line, "{\"patch_id\":\"32\"}\n{\"patch_id\":\"00\"}\n");
}

static long publish(const char **headers)
{
    return leased_call("POST", PUBLISH, headers, "{\"text\":\"hello\"}");
}

static void the_provider_gets_one_key_for_each_operation(void **state)
{
    (void)state;
    expect_posts(SCRIPT(HANG_UP, 409, 200, 200, 422));
    assert_int_equal(leased_call("POST", PUBLISH, HEADERS(ADA, KEY), "{\"text\":\"\"}"), 400);
    leased_assert_error(publish(HEADERS(ADA, KEY)), 502, "provider_unavailable");
    leased_assert_error(publish(HEADERS(ADA, KEY)), 502, "provider_unavailable");
    leased_restart();
    assert_int_equal(publish(HEADERS(ADA, KEY)), 201);
    assert_int_equal(publish(HEADERS(ADA, KEY)), 201);
    assert_int_equal(peer.post_count, 3);
    assert_true(same_post(0, 1) && same_post(0, 2));
    assert_string_equal(peer.posts[0].body,
                        "{\"workspace\":\"acme\",\"document\":\"notes\",\"text\":\"hello\"}");

    assert_int_equal(publish(HEADERS(BOB, KEY)), 201);
    assert_string_not_equal(peer.posts[0].key, peer.posts[3].key);
    leased_assert_error(publish(HEADERS(ADA, KEY "2")), 400, "provider_refused");
    assert_string_not_equal(peer.posts[0].key, peer.posts[4].key);
    leased_assert_blocks("", "hello hello ");
}

static int start_both(void **state)
{
    struct sockaddr_in loopback = {.sin_family = AF_INET,
                                   .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    peer.daemon = MHD_start_daemon(MHD_USE_POLL_INTERNAL_THREAD, 0, NULL, NULL, serve, NULL,
                                   MHD_OPTION_SOCK_ADDR, &loopback, MHD_OPTION_END);
    assert_non_null(peer.daemon);
    snprintf(peer.url, sizeof peer.url, "http://127.0.0.1:%d",
             MHD_get_daemon_info(peer.daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    setenv("PROVIDER_URL", peer.url, 1);
    return leased_start(state);
}

static int stop_both(void **state)
{
    MHD_stop_daemon(peer.daemon);
    return leased_stop(state);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_client_retries_once_unless_it_was_refused),
        cmocka_unit_test(the_client_makes_a_key_unless_it_is_given_one),
        cmocka_unit_test(the_editor_remembers_its_last_32_patches_though_all_were_late),
        cmocka_unit_test_setup(the_provider_gets_one_key_for_each_operation,
                               leased_empty_workspace),
    };
    return cmocka_run_group_tests(tests, start_both, stop_both);
}
