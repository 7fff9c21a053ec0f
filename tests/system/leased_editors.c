/*
 * Patches and unknown outcomes in the leased reference. The test plays the editors, through curl.
 * A server whose patience is 0 never has an acknowledgement in time, and one with an hour's always.
 */
#include "tests/support/leased.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define AN_HOUR "3600000"
#define ACKS "/documents/notes/acks"

enum { LINE_SIZE = 512 };

struct curl_process {
    pid_t pid;
    FILE *output;
};

/* A GET, or with a body a keyed POST, that goes on while the test does. */
static struct curl_process start_curl(const char *path, const char *body)
{
    char url[128];
    snprintf(url, sizeof url, "%s%s", leased.url, path);
    int output[2];
    assert_int_equal(pipe(output), 0);
    pid_t pid = fork();
    if (pid == 0) {
        dup2(output[1], STDOUT_FILENO);
        execlp("curl", "curl", "-qsN", "--noproxy", "*", "-m", "60", "-H", ADA, "-H", KEY, url,
               body ? "-d" : NULL, body, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    close(output[1]);
    return (struct curl_process){pid, fdopen(output[0], "r")};
}

static void end_curl(struct curl_process curl)
{
    kill(curl.pid, SIGKILL);
    waitpid(curl.pid, NULL, 0);
    fclose(curl.output);
}

static void assert_next_line_has(struct curl_process curl, const char *text, char line[LINE_SIZE])
{
    assert_non_null(fgets(line, LINE_SIZE, curl.output));
    if (!strstr(line, text))
        fail_msg("%s is not in %s", text, line);
}

/* Returns the event's data, which is valid until the next call. */
static const char *next_event(struct curl_process editor, const char *name, const char *text)
{
    static char data[LINE_SIZE];
    char line[LINE_SIZE];
    assert_next_line_has(editor, name, line);
    assert_next_line_has(editor, text, data);
    assert_next_line_has(editor, "\n", line);
    return data + strlen("data: ");
}

static struct curl_process connect_editor(const char *hello)
{
    struct curl_process editor = start_curl("/documents/notes/patches", NULL);
    next_event(editor, "event: hello", hello);
    return editor;
}

static void restart_with_patience(const char *ms)
{
    setenv("ACK_TIMEOUT_MS", ms, 1);
    leased_restart();
}

static void assert_write_fails(long status, const char *code)
{
    leased_assert_error(leased_insert(HEADERS(ADA, KEY), HELLO), status, code);
}

/* Events come in order, so if a new write's patch is the next one, nothing came before it. */
static void assert_newest_was_sent_nothing(struct curl_process editor)
{
    assert_int_equal(leased_insert(HEADERS(ADA), "{\"after\":\"top\",\"text\":\"probe\"}"), 504);
    next_event(editor, "event: patch", "probe");
}

static void an_acknowledged_patch_is_saved_and_replays(void **state)
{
    (void)state;
    restart_with_patience(AN_HOUR);
    struct curl_process editor = connect_editor("{\"connection\":1}");
    leased_assert_error(leased_insert(HEADERS(ADA, KEY), "{\"after\":9,\"text\":\"x\"}"), 400,
                        "unknown_anchor");
    struct curl_process write = start_curl(INSERT, HELLO);
    const char *patch = next_event(editor, "event: patch",
                                   "\"document\":\"notes\",\"base_seq\":0,\"op\":\"insert\","
                                   "\"after\":\"top\",\"text\":\"hello\"}");
    assert_write_fails(409, "idempotency_in_flight");
    assert_int_equal(
        leased_call("POST", ACKS, HEADERS("Authorization: Bearer ada-at-zenith"), patch), 410);
    leased_assert_blocks("", "");

    assert_int_equal(leased_call("POST", ACKS, HEADERS(ADA), patch), 204);
    char answer[LINE_SIZE];
    assert_next_line_has(write, "\"id\":1", answer);
    assert_int_equal(leased_insert(HEADERS(ADA, KEY), HELLO), 201);
    assert_string_equal(leased_last.body, answer);
    leased_assert_blocks("", "hello ");
    end_curl(write);
    end_curl(editor);
}

static void a_retry_sends_the_same_patch_to_the_same_editor(void **state)
{
    (void)state;
    restart_with_patience("0");
    struct curl_process first = connect_editor(":1}");
    assert_write_fails(504, "patch_unacknowledged");
    char *patch = strdup(next_event(first, "event: patch", "hello"));
    leased_assert_error(leased_call("POST", ACKS, HEADERS(ADA), patch), 410, "patch_not_awaited");

    struct curl_process second = connect_editor(":2}");
    assert_write_fails(504, "patch_unacknowledged");
    next_event(first, "event: patch", patch);
    assert_newest_was_sent_nothing(second);
    leased_assert_blocks("", "");
    free(patch);
    end_curl(first);
    end_curl(second);
}

static void with_the_editor_gone_a_retry_is_told_what_changed(void **state)
{
    (void)state;
    restart_with_patience(AN_HOUR);
    assert_int_equal(leased_insert(HEADERS(ADA), "{\"after\":\"top\",\"text\":\"old\"}"), 201);
    struct curl_process editor = connect_editor(":1}");
    struct curl_process write = start_curl(INSERT, HELLO);
    next_event(editor, "event: patch", "hello");
    end_curl(editor);
    char answer[LINE_SIZE];
    assert_next_line_has(write, "patch_unacknowledged", answer);
    end_curl(write);

    assert_int_equal(leased_insert(HEADERS(ADA), "{\"after\":\"top\",\"text\":\"new\"}"), 201);
    assert_write_fails(409, "patch_outcome_unknown");
    assert_non_null(strstr(leased_last.body, "\"seq\":2,\"base_seq\":1,\"diff\":{\"added\":[{"));
    assert_non_null(strstr(leased_last.body, "\"text\":\"new\"}],\"kept\":[1]}"));
    leased_assert_blocks("", "new old ");
}

static void after_a_crash_the_same_connection_id_is_another_editor(void **state)
{
    (void)state;
    restart_with_patience(AN_HOUR);
    struct curl_process before = connect_editor(":1}");
    struct curl_process write = start_curl(INSERT, HELLO);
    next_event(before, "event: patch", "hello");

    restart_with_patience("0");
    struct curl_process after = connect_editor(":1}");
    assert_write_fails(409, "patch_outcome_unknown");
    assert_newest_was_sent_nothing(after);
    end_curl(write);
    end_curl(before);
    end_curl(after);
}

#define TEST(name) cmocka_unit_test_setup(name, leased_empty_workspace)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_acknowledged_patch_is_saved_and_replays),
        TEST(a_retry_sends_the_same_patch_to_the_same_editor),
        TEST(with_the_editor_gone_a_retry_is_told_what_changed),
        TEST(after_a_crash_the_same_connection_id_is_another_editor),
    };
    return cmocka_run_group_tests(tests, leased_start, leased_stop);
}
