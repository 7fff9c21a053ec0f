/* A finding shows who served each request and what they logged, and a 5xx shows the log. */
#include "tests/support/notes.h"
#include "tests/support/system_targets.h"

#include <stdlib.h>

static const json_t *timeline_of(const struct run *run, const char *id)
{
    return json_at(scenario_of(run, id), "/findings/0/timeline");
}

/* For each request its actor and instance, and for each log line its instance and text. */
static char *outline(const json_t *timeline)
{
    struct buffer text = {0};
    size_t index;
    const json_t *event;
    json_array_foreach (timeline, index, event) {
        json_int_t instance = json_integer_value(json_at(event, "/instances/0"));
        if (member_flag(event, "log"))
            buffer_printf(&text, "%lld: %s; ", instance, member_text(event, "text"));
        else if (instance)
            buffer_printf(&text, "%s to %lld; ", member_text(event, "actor"), instance);
        else if (member_is(event, "text", "released"))
            buffer_printf(&text, "released; ");
    }
    return buffer_take(&text);
}

static void each_line_stands_where_it_was_printed(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = NOTES, .traits = "Logs,NoToken", .only = "stale-writer-completed");
    assert_caught(run, "stale-writer-completed", "at-most-once");
    char *seen = outline(timeline_of(run, "stale-writer-completed"));
    expect(run,
           text_starts(seen, "A to 1; 1: received, with password=[masked]; "
                             "R to 2; 2: received, with password=[masked]; "
                             "B to 3; 3: received, with password=[masked]; 3: applied; "
                             "released; 1: applied; C to "),
           "the timeline is: %s", seen);
    free(seen);
    assert_printed(run, "B  instance 3  POST /notes");
    assert_printed(run, "   instance 3 | applied");
}

static void a_workers_steps_and_lines_are_its_own(void **state)
{
    (void)state;
    const struct run *run =
        RUN(.yaml = "provider: {}\n" SETTLE ON_NOTES SERVER("jobs.py", "") "workers:\n" PROGRAM(
                "poller", "jobs.py work", PROVIDER_ENV),
            .traits = "LogsJobs,ChargesUnderFreshKey", .only = "downstream-kill");
    assert_caught(run, "downstream-kill", "at-most-once");
    const json_t *timeline = timeline_of(run, "downstream-kill");
    const json_t *kill = json_find_where(timeline, "fault", "kill");
    const json_t *line = json_find_where(timeline, "text", "took a job");
    expect(run, member_is(kill, "worker", "poller") && member_text(kill, "store"), "no such kill");
    expect(run, member_is(line, "worker", "poller") && member_flag(line, "log"), "no such line");
    assert_printed(run, "poller | took a job");
    /* The provider is called too, and its calls are counted. */
    assert_reports(run, "/learned/unobserved", "[]");
}

static void a_500_shows_the_log_and_no_hint(void **state)
{
    (void)state;
    const struct run *run = RUN(.yaml = NOTES, .traits = "LacksTable", .only = "replay");
    assert_undecided(run, "control", "`write` got 500");
    assert_printed(run, "no table: notes");
    expect(run, !member_text(scenario_of(run, "control"), "advice"), "there is a hint");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_line_stands_where_it_was_printed),
        cmocka_unit_test(a_workers_steps_and_lines_are_its_own),
        cmocka_unit_test(a_500_shows_the_log_and_no_hint),
    };
    return RUN_SYSTEM_TESTS(tests);
}
