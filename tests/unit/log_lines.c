/* Which lines of the programs' logs a timeline shows, and where. */
#include "harness/judge/log_lines.h"
#include "harness/base/json.h"
#include "harness/process/log.h"
#include "harness/process/secrets.h"
#include "tests/support/story.h"

#include <string.h>

enum { FIRST = 700, SECOND = 300, IDLE = 500, WORKER = 900 };

static struct transcript transcript;
static struct operation *operation;

static void begin(void)
{
    story_begin("effects: {effects: {path: '/notes?limit=9'}}");
    operation = story_operation("K", "A");
    transcript_start(&transcript);
    story_history()->transcript = &transcript;
}

static void send_to(int process)
{
    story_send(operation)->instance = process;
}

static void print_on(bool is_mid_line, int process, const char *text)
{
    struct speaker speaker = {process, process == WORKER ? "mailer" : NULL};
    transcript_add(&transcript, speaker, is_mid_line, text, strlen(text));
}

static void print(int process, const char *text)
{
    print_on(false, process, text);
}

static const json_t *timeline(void)
{
    history_locate_requests(story_history());
    log_lines_choose(story_history(), story_settings());
    json_t *lines = kept(timeline_to_json(&story_history()->timeline));
    timeline_insert_log_lines(&story_history()->timeline, lines);
    return lines;
}

/* The texts of the timeline, with "*" for each event and the number of any lines left out. */
static const char *outline(void)
{
    struct buffer text = {0};
    const json_t *lines = timeline();
    size_t index;
    const json_t *line;
    json_array_foreach (lines, index, line) {
        buffer_printf(&text, "%s%s", index ? "|" : "",
                      member_flag(line, "log") ? member_text(line, "text") : "*");
        if (member_integer(line, "more"))
            buffer_printf(&text, " +%lld", member_integer(line, "more"));
    }
    return kept_text(buffer_take(&text));
}

static void lines_stand_after_the_event_that_they_followed(void **state)
{
    (void)state;
    begin();
    print(FIRST, "listening\n");
    send_to(FIRST);
    print(FIRST, "claimed\n");
    print(IDLE, "idle\n");
    send_to(SECOND);
    send_to(FIRST);
    print(WORKER, "sent\n");
    print(SECOND, "late\n");
    assert_value_is(timeline(), "[{actor: A, text: POST /notes, instances: [1]},"
                                " {log: true, text: claimed, instances: [1]},"
                                " {actor: A, text: POST /notes, instances: [2]},"
                                " {actor: A, text: POST /notes, instances: [1]},"
                                " {log: true, text: sent, worker: mailer},"
                                " {log: true, text: late, instances: [2]}]");
}

static void no_line_stands_before_a_step_that_it_may_tell_of(void **state)
{
    (void)state;
    begin();
    send_to(FIRST);
    print(FIRST, "claimed\n");
    history_tell(story_history(), "A", "the claim");
    ((struct event *)list_last(&story_history()->timeline.events))->is_told_late = true;
    history_tell(story_history(), "A", "held");
    assert_string_equal(outline(), "*|*|claimed|*");
}

static void our_own_reading_of_effects_is_left_out(void **state)
{
    (void)state;
    begin();
    send_to(FIRST);
    print(FIRST, "\"POST /notes\" 201\n\"GET /notes?limit=9 HTTP/1.1\" 200\n\n"
                 "[GIN] GET   \"/notes\"\nGET /notes/7\n");
    assert_string_equal(outline(), "*|\"POST /notes\" 201|GET /notes/7");
}

static void a_stack_trace_gives_way_to_its_error(void **state)
{
    (void)state;
    begin();
    send_to(FIRST);
    print(FIRST, "Traceback:\n  a\n  b\n\tc\n  d\nKeyError: 'x'\n");
    send_to(FIRST);
    print(FIRST, "1\n2\n3\n4\n5\n6\n");
    assert_string_equal(outline(), "*|Traceback:|KeyError: 'x' +4|*|1|2|5|6 +2");
}

static void a_flood_is_bounded(void **state)
{
    (void)state;
    enum { REQUESTS = 20, LINES = 1000 };
    begin();
    const char *long_line = kept_text(text_format("x%0300d\n", 0));
    for (int i = 0; i < REQUESTS; i++) {
        send_to(FIRST);
        for (int j = 0; j < LINES; j++)
            print(FIRST, long_line);
    }
    assert_in_range(((struct passage *)list_last(&transcript.passages))->text.size, 1, 1 << 14);
    const json_t *lines = timeline();
    const json_t *last = json_array_get(lines, json_array_size(lines) - 1);
    assert_int_equal(json_array_size(lines), REQUESTS + LOG_LINES_IN_ALL);
    assert_int_equal(strlen(member_text(last, "text")), LOG_LINE_BYTES + strlen("…"));
    assert_int_equal(member_integer(last, "more"), LINES - 1);
}

static void no_part_of_a_secret_is_shown(void **state)
{
    (void)state;
    secrets_guard(NULL);
    begin();
    send_to(FIRST);
    print_on(true, FIRST, "the-rest-of-a-secret\n");
    print(FIRST, "saw k3Jd9sLq0Zx7Vb2Nm5Tr8Wy1\npassword=");
    send_to(FIRST);
    print_on(true, FIRST, "\033[1;32mhunter2\033[0m\r\n");
    print(FIRST, "token=k3Jd9sLq0Zx7Vb2Nm5Tr8Wy1\nand half of k3Jd9sLq0");
    assert_string_equal(outline(), "*|saw [masked]|password=[masked]|*|token=[masked]");
}

static void nothing_is_kept_between_trials(void **state)
{
    (void)state;
    begin();
    print(FIRST, "during\n");
    transcript_stop(&transcript);
    print(FIRST, "after\n");
    assert_int_equal(transcript.passages.count, 0);
}

static void the_end_of_a_log_keeps_the_error_above_a_long_trace(void **state)
{
    (void)state;
    struct buffer log = {0}, quoted = {0};
    buffer_printf(&log, "started\nNullPointerException: total\n");
    for (int i = 0; i < 60; i++)
        buffer_printf(&log, "\tat frame %d\n", i);
    quote_last_lines(log.data, log.size, &quoted);
    assert_true(
        text_starts(quoted.data, "\n    NullPointerException: total\n    …\n    \tat frame 45"));
    buffer_release(&quoted);
    buffer_release(&log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_stand_after_the_event_that_they_followed),
        cmocka_unit_test(no_line_stands_before_a_step_that_it_may_tell_of),
        cmocka_unit_test(our_own_reading_of_effects_is_left_out),
        cmocka_unit_test(a_stack_trace_gives_way_to_its_error),
        cmocka_unit_test(a_flood_is_bounded),
        cmocka_unit_test(no_part_of_a_secret_is_shown),
        cmocka_unit_test(nothing_is_kept_between_trials),
        cmocka_unit_test(the_end_of_a_log_keeps_the_error_above_a_long_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
