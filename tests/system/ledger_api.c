/* What is particular to the ledger reference, and so pinned by no scenario. */
#include "harness/base/files.h"
#include "tests/support/offspring.h"
#include "tests/support/verdicts.h"

#include <stdlib.h>
#include <sys/stat.h>

#define LEDGER "\"$REPOSITORY/build/ledger\""
#define HELLO "\"name\": \"append\", \"arguments\": {\"document\": \"notes\", \"text\": \"hello\"}"
#define KEYED HELLO ", \"_idem\": \"k\""
#define PATIENTLY ", \"_window_ms\": 600000"
#define A_JOB "0123456789abcdef0123456789abcdef"

enum { LONGEST_FILE = 1 << 20 };

static json_t *response;

/* Each message goes to a server of its own, so whatever is remembered was on disk. */
static void send_to(const char *program, const char *line)
{
    typed_file("request", line);
    char *command = text_format("%s stdio books/ledger books <request >response", program);
    offspring_run(command);
    free(command);
    json_decref(response);
    response = json_load_file("response", 0, NULL);
}

static void call_on(const char *program, const char *params)
{
    char *line = text_format(
        "{\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"tools/call\", \"params\": {%s}}\n",
        params);
    send_to(program, line);
    free(line);
}

static void call(const char *params)
{
    call_on(LEDGER, params);
}

static void poll_job(const char *id)
{
    char *params = text_format("\"name\": \"job\", \"arguments\": {\"id\": \"%s\"}", id);
    call(params);
    free(params);
}

static void assert_answer(const char *pointer, const char *expected)
{
    assert_value_is(json_at(response, pointer), expected);
}

static void assert_notes(const char *expected)
{
    struct buffer text = {0};
    struct error error;
    assert_true(file_read("books/notes.txt", LONGEST_FILE, &text, &error));
    assert_string_equal(buffer_text(&text), expected);
    buffer_release(&text);
}

static int open_fresh_books(void **state)
{
    (void)state;
    companion_stop();
    folder_remove("books");
    assert_int_equal(mkdir("books", 0777), 0);
    typed_file("books/notes.txt", "top\nend\n");
    return 0;
}

static void an_insert_with_no_key_applies_each_time(void **state)
{
    (void)state;
    for (int i = 0; i < 2; i++)
        call("\"name\": \"insert\", \"arguments\": "
             "{\"document\": \"notes\", \"after\": \"top\", \"text\": \"hello\"}");
    assert_answer("/result/content/0/text", "\"notes now has 4 lines\\n\"");
    assert_notes("top\nhello\nhello\nend\n");
}

static void the_ledger_holds_the_tool_its_exit_and_its_byte_count(void **state)
{
    (void)state;
    call(KEYED);
    call(KEYED);
    json_t *entry = json_load_file("books/ledger", 0, NULL);
    char *output = text_format("books/idem_%s.out", member_text(entry, "key"));
    struct stat kept;
    assert_int_equal(stat(output, &kept), 0);
    assert_int_equal(kept.st_size, 22);
    json_object_del(entry, "key");
    assert_value_is(entry, "{tool: append, exit: 0, bytes: 22}");
    free(output);
    json_decref(entry);
}

static void a_torn_line_does_not_spoil_the_next(void **state)
{
    (void)state;
    typed_file("books/ledger", "{\"tool\":\"app");
    call(KEYED);
    call(KEYED);
    assert_answer("/result/isError", "false");
    assert_notes("top\nend\nhello\n");
}

static void a_missing_program_releases_the_claim(void **state)
{
    (void)state;
    offspring_run("cp " LEDGER " books/alone");
    call_on("books/alone", KEYED);
    assert_answer("/error/message", "NOT-STARTED");
    call(KEYED);
    assert_notes("top\nend\nhello\n");
}

static void a_tool_that_fails_is_not_run_again(void **state)
{
    (void)state;
    typed_file("books/ledger-edit", "#!/bin/sh\nexit 7\n");
    offspring_run("cp " LEDGER " books/beside && chmod +x books/ledger-edit");
    call_on("books/beside", KEYED);
    call(KEYED);
    assert_answer("/error/data/exit", "7");
    assert_notes("top\nend\n");
}

static void a_job_is_queued_until_a_runner_comes(void **state)
{
    (void)state;
    call(KEYED ", \"_async\": true");
    char *id = json_to_text(json_at(response, "/result/structuredContent/job"));
    poll_job(id);
    assert_answer("/result/structuredContent", "{state: queued}");

    companion_start("exec " LEDGER " runner books");
    offspring_run("timeout 600 sh -c 'until [ -n \"$(ls books/done)\" ] && "
                  "[ -z \"$(ls books/running)\" ]; do sleep 0.01; done'");
    poll_job(id);
    assert_answer("/result/structuredContent",
                  "{state: done, exit: 0, output: \"notes now has 3 lines\\n\"}");
    free(id);
}

static void a_call_inside_its_window_is_not_promoted(void **state)
{
    (void)state;
    companion_start("exec " LEDGER " runner books");
    call(KEYED PATIENTLY);
    assert_answer("/result/content/0/text", "\"notes now has 3 lines\\n\"");
    call(KEYED ", \"_async\": true");
    assert_answer("/result/content/0/text", "\"notes now has 3 lines\\n\"");
}

static void a_dead_runners_job_is_lost_and_not_run_again(void **state)
{
    (void)state;
    assert_int_equal(mkdir("books/running", 0777), 0);
    typed_file("books/running/" A_JOB,
               "{\"tool\": \"append\", \"arguments\": {\"document\": \"notes\", \"text\": \"x\"}}");
    companion_start("exec " LEDGER " runner books");
    call(HELLO PATIENTLY); /* answered only once the runner is under way */
    poll_job(A_JOB);
    assert_answer("/result/structuredContent", "{state: lost}");
    assert_notes("top\nend\nhello\n");
}

static void bad_calls_are_refused_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\"name\": \"erase\"", "NO-TOOL"},
        {HELLO ", \"_idem\": 5", "BAD-KEY"},
        {HELLO ", \"_idem\": \"\"", "BAD-KEY"},
        {HELLO ", \"_window_ms\": -1", "BAD-WINDOW"},
        {HELLO ", \"_async\": \"yes\"", "BAD-WINDOW"},
        {HELLO ",", "NOT-JSON"},
        {"\"name\": \"job\", \"arguments\": {\"id\": \"../notes.txt\"}", "NO-JOB"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        call(cases[i][0]);
        assert_answer("/error/message", cases[i][1]);
    }
    call("\"name\": \"append\", \"arguments\": {\"document\": \"../notes\", \"text\": \"x\"}");
    assert_answer("/result/isError", "true");
    assert_notes("top\nend\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_insert_with_no_key_applies_each_time, open_fresh_books),
        cmocka_unit_test_setup(the_ledger_holds_the_tool_its_exit_and_its_byte_count,
                               open_fresh_books),
        cmocka_unit_test_setup(a_torn_line_does_not_spoil_the_next, open_fresh_books),
        cmocka_unit_test_setup(a_missing_program_releases_the_claim, open_fresh_books),
        cmocka_unit_test_setup(a_tool_that_fails_is_not_run_again, open_fresh_books),
        cmocka_unit_test_setup(a_job_is_queued_until_a_runner_comes, open_fresh_books),
        cmocka_unit_test_setup(a_call_inside_its_window_is_not_promoted, open_fresh_books),
        cmocka_unit_test_setup(a_dead_runners_job_is_lost_and_not_run_again, open_fresh_books),
        cmocka_unit_test_setup(bad_calls_are_refused_by_name, open_fresh_books),
    };
    return RUN_SYSTEM_TESTS(tests);
}
