/* Paths, and the points on them at which faults are tried. */
#include "harness/faults/path.h"
#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/faults/traces.h"
#include "harness/interpreter/points.h"
#include "tests/support/compiled.h"
#include "tests/support/values.h"

#include <stdlib.h>
#include <string.h>

/* It lasts as long as the program. */
static struct path *kept_path(struct path path)
{
    static struct list all;
    struct path *lasting = allocate(sizeof *lasting);
    *lasting = path;
    list_append(&all, lasting);
    return lasting;
}

/* Each step is "KIND OBJECT", followed by a "+" for each lock that is held before it. */
static const struct path *trace_of(const char *steps)
{
    struct path trace = {0};
    char *copy = text_copy(steps);
    for (char *rest = copy, *words; (words = strsep(&rest, ","));) {
        words += strspn(words, " ");
        struct step step = {.kind = step_kind_from_name(strsep(&words, " "))};
        size_t length = strcspn(words, "+");
        memcpy(step.object, words, length);
        struct path_step record = step_record(&step, "/world");
        record.locks = (int64_t)strlen(words + length);
        path_append(&trace, &record);
    }
    free(copy);
    return kept_path(trace);
}

static struct path *path_between(const char *one, const char *other)
{
    return kept_path(path_from_traces((struct path[]){*trace_of(one), *trace_of(other)}, 2));
}

static struct path *path_of(const char *steps)
{
    return path_between(steps, steps);
}

static const char *spelled(const struct path *path)
{
    struct buffer text = {0};
    path_foreach (step, path)
        buffer_printf(&text, "%s%s %s%s", text.size ? ", " : "", step_kind_name(step->kind),
                      step->object, step->locked ? "+" : "");
    return kept_text(buffer_take(&text));
}

/* A digit for each step that the request takes: how much of the path it has then passed. */
static const char *progress(const char *path, const char *request, bool loosely)
{
    struct buffer digits = {0};
    const struct path *steps = trace_of(request);
    size_t passed = 0;
    for (size_t i = 0; i < steps->count; i++) {
        passed = path_advance(path_of(path), passed, path_at(steps, i), loosely);
        buffer_printf(&digits, "%zu", passed);
    }
    return kept_text(buffer_take(&digits));
}

/* An "x" for each step that is such a point, and a "." for the others. */
static const char *marks(const char *steps, bool (*is_point)(const struct path *, size_t))
{
    struct buffer text = {0};
    const struct path *path = path_of(steps);
    for (size_t i = 0; i < path->count; i++)
        buffer_add(&text, is_point(path, i) ? "x" : ".", 1);
    return kept_text(buffer_take(&text));
}

static void a_path_is_what_every_request_does(void **state)
{
    (void)state;
    assert_string_equal(spelled(path_between("send db, write beat, write log, write log, answer c",
                                             "send db, write log, fsync log, answer c")),
                        "send db, write log, answer c");
}

static void a_file_with_a_new_name_each_time_is_one_object(void **state)
{
    (void)state;
    const struct path *path = path_between("create k1, write log", "create k2, write log");
    assert_string_equal(spelled(path), "create *, write log");
    assert_int_equal(path_advance(path, 0, path_at(trace_of("create k3"), 0), false), 1);
    assert_int_equal(path_advance(path, 0, path_at(trace_of("create log"), 0), false), 0);
}

static void a_file_is_known_again_when_the_numbers_in_its_name_change(void **state)
{
    (void)state;
    const char *path = "write 000009.log, write keys-2027-01-01, answer c";
    assert_string_equal(progress(path, "write 00000A.log, write keys-2027-02-28", false), "12");
    assert_string_equal(progress(path, "write 000009.tmp, write keys-2027-02-28", false), "00");
}

static void a_trace_takes_a_path_whatever_its_pages(void **state)
{
    (void)state;
    const struct path *path = path_of("lock a, write a+, unlock a+, send s, answer c");
    assert_true(trace_takes_path(
        trace_of("lock a, write a+, write a+, unlock a+, send s, answer c, send t"), path));
    static const char *const others[] = {
        "lock a, unlock a+, lock a, write a+, unlock a+, send s, answer c",
        "lock a, write a+, unlock a+, send s, send s, answer c",
        "lock a, write b+, unlock a+, send s, answer c", "lock a, write a+, unlock a+, answer c",
        "lock a, write a+, unlock a+, send s"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_false(trace_takes_path(trace_of(others[i]), path));
    assert_false(trace_takes_path(path, &(struct path){0}));
    assert_false(trace_takes_path(trace_of("lock a, lock a, write a+, answer c"),
                                  path_of("lock a, write a+, answer c")));
}

static void one_of_a_few_files_is_still_the_same_step(void **state)
{
    (void)state;
    const struct path traces[] = {*trace_of("write even, answer c"),
                                  *trace_of("write odd, answer c"),
                                  *trace_of("write even, answer c")};
    assert_string_equal(spelled(kept_path(path_from_traces(traces, 3))), "write *, answer c");
}

static void one_disturbed_trace_does_not_take_a_step_off_the_path(void **state)
{
    (void)state;
    const char *whole = "lock db, write db+, unlock db+, lock db, write db+, answer c";
    const char *disturbed = "lock db, write db+, write db+, answer c";
    for (size_t odd = 0; odd < 3; odd++) {
        struct path traces[] = {*trace_of(whole), *trace_of(whole), *trace_of(whole)};
        traces[odd] = *trace_of(disturbed);
        assert_string_equal(spelled(kept_path(path_from_traces(traces, 3))), disturbed);
        assert_string_equal(spelled(kept_path(path_from_most_traces(traces, 3))), whole);
    }
}

static void a_lock_that_is_always_held_does_not_count(void **state)
{
    (void)state;
    assert_string_equal(spelled(path_of("lock db+, write db++, answer c+")),
                        "lock db, write db+, answer c");
}

static void steps_off_the_path_change_nothing(void **state)
{
    (void)state;
    assert_string_equal(
        progress("send db, write log, answer c", "write beat, send db, answer c, write log", false),
        "0112");
}

static void a_transaction_may_write_more_or_fewer_pages(void **state)
{
    (void)state;
    const char *path = "lock db, write db+, write db+, unlock db+, lock db, write db+, answer c";
    assert_string_equal(
        progress(path, "lock db, write db+, write db+, write db+, unlock db+, lock db", false),
        "123345");
    assert_string_equal(progress(path, "lock db, write db+, unlock db+, lock db, write db+", false),
                        "12456");
}

static void only_a_loose_request_may_leave_any_step_out(void **state)
{
    (void)state;
    assert_string_equal(progress("send db, write log, answer c", "send db, answer c", false), "11");
    assert_string_equal(progress("send db, write log, answer c", "send db, answer c", true), "13");
}

static void kills_that_leave_the_same_state_are_merged(void **state)
{
    (void)state;
    assert_string_equal(
        marks("lock a, write a+, fsync a+, write b+, unlock a+, answer c", path_is_kill_point),
        "x.x.xx");
    assert_string_equal(marks("send db, write log, send db, answer c", path_is_kill_point), "xxxx");
    assert_string_equal(marks("send db, write a+, write a+, write a+, write a+, write a+, fsync a+",
                              path_is_kill_point),
                        "xx.x..x");
}

static void only_what_can_really_fail_is_failed(void **state)
{
    (void)state;
    const char *steps = "lock a, write a+, fsync a+, unlock a+, remove a, send db";
    assert_string_equal(marks(steps, path_is_failure_point), ".xx..x");
    assert_string_equal(marks(steps, path_is_loss_point), "..x..x");
    assert_string_equal(marks("write a, write a, lock a, write b+, write a+, fsync a+, write a+",
                              path_is_short_point),
                        "xx.xx..");
}

static void a_step_is_named_relative_to_its_world(void **state)
{
    (void)state;
    struct step step = {.kind = STEP_WRITE, .object = "/world/data/notes"};
    assert_string_equal(step_record(&step, "/world").name, "write data/notes");
    assert_false(step_record(&step, "/world").outside);
    assert_true(step_record(&step, "/elsewhere").outside);
}

static void assert_points(const char *line, const char *expected, bool expected_fallback)
{
    static const enum phase phases[] = {PHASE_UNCLAIMED, PHASE_UNCLAIMED, PHASE_CLAIMED,
                                        PHASE_CLAIMED,   PHASE_CLAIMED,   PHASE_WRITTEN,
                                        PHASE_WRITTEN};
    struct path *path =
        path_of("lock a, write a+, unlock a+, lock a, write a+, unlock a+, answer c");
    for (size_t i = 0; i < path->count; i++)
        path->steps[i].phase = expected_fallback ? PHASE_UNCLAIMED : phases[i];
    json_t *send = yaml(line);
    json_object_set_new(send, "send", json_string("A"));
    struct action action = action_compile(send);
    struct points points = points_choose(path, &action.strike);
    json_t *indexes = kept(json_array());
    for (size_t i = 0; i < points.count; i++)
        json_array_append_new(indexes, json_integer((json_int_t)points.indexes[i]));
    free(points.indexes);
    assert_value_is(indexes, expected);
    assert_int_equal(points.is_fallback, expected_fallback);
}

static void the_most_telling_points_come_first(void **state)
{
    (void)state;
    assert_points("kill: [any]", "[2, 5, 6, 0]", false);
    assert_points("hold: [any]", "[2, 5, 6, 0, 3, 1, 4]", false);
}

static void holds_are_never_merged(void **state)
{
    (void)state;
    assert_points("kill: [claimed]", "[2]", false);
    assert_points("hold: [claimed]", "[2, 3, 4]", false);
    assert_points("{hold: [claimed], unlocked: true}", "[3]", false);
    assert_points("{hold: [claimed], locked: true}", "[2, 4]", false);
}

static void otherwise_stands_in_for_a_phase_with_no_step(void **state)
{
    (void)state;
    assert_points("{hold: [claimed], otherwise: [unclaimed], unlocked: true}", "[6, 0, 3]", true);
}

static void a_request_is_answering_from_its_last_other_step_on(void **state)
{
    (void)state;
    const char *steps = "write a, answer c, send db, answer c, write b, answer c";
    assert_string_equal(marks(steps, path_only_answers), ".....x");
    assert_string_equal(marks(steps, path_follows_answer), "..xxxx");
    assert_string_equal(marks("answer c, write a, answer c, write b", path_answers_from), "xxx.");
    assert_string_equal(marks("lock a, write a+, write b+, unlock a+, lock a, write a+, send db",
                              path_may_leave_out),
                        "x.xxx..");
    assert_string_equal(marks("answer c, write a+, write a+, write a+, write b+, write b+, write "
                              "b+, write b+, write c, write c, write c, write c",
                              path_is_hold_point),
                        "xxxxx.x.xxxx");
}

static void a_destination_keeps_its_name_if_it_recurs_at_all(void **state)
{
    (void)state;
    const struct path *path = path_between("send a1, send db2", "send a2, send db2");
    assert_string_equal(spelled(path), "send *, send db2");
    assert_string_equal(progress("send db2", "send db3", false), "0");
    assert_string_equal(progress("write a1", "write a1x, write ab, write x1, write a", false),
                        "0000");
    assert_string_equal(progress("lock a, write b", "lock a+, lock a", false), "01");
}

static void the_answer_is_not_crowded_out_by_what_races_with_it(void **state)
{
    (void)state;
    assert_string_equal(
        spelled(path_between("answer c, write a, write b", "write a, write b, answer c")),
        "answer c");
    assert_string_equal(
        spelled(path_between("write a, write b, answer c", "answer c, write a, write b")),
        "answer c");
    assert_string_equal(spelled(path_between("write a, write b+", "write a, write b")),
                        "write a, write b");
}

static void a_step_that_always_carries_a_mark_is_not_one_that_lacks_it(void **state)
{
    (void)state;
    struct path_step marked = *path_at(trace_of("write a"), 0), plain = marked;
    marked.marked = true;
    struct path traces[] = {{&marked, 1, 0}, {&marked, 1, 0}, {&plain, 1, 0}};
    const struct path *path = kept_path(path_from_traces(traces, 2));
    assert_int_equal(path_advance(path, 0, &plain, false), 0);
    assert_int_equal(path_advance(path, 0, &marked, false), 1);
    assert_int_equal(path_advance(kept_path(path_from_traces(traces, 3)), 0, &plain, false), 1);
    assert_true(path_has_like(path, &plain));
    assert_false(path_has_like(trace_of("write b, fsync a"), &plain) ||
                 path_has_like(NULL, &plain));
}

static struct path_step sending(const char *statement)
{
    return (struct path_step){.kind = STEP_SEND,
                              .object = text_intern("db"),
                              .detail = text_intern("SELECT"),
                              .statement = text_intern(statement)};
}

static void a_ping_does_not_pass_for_another_read(void **state)
{
    (void)state;
    struct path_step steps[] = {sending("db: SELECT ?"), sending("db: SELECT try_lock(?)"),
                                sending("db: SELECT * FROM answers")};
    struct path_step other = sending("db: SELECT id FROM answers");
    struct path traces[] = {{steps, 3, 0}, {steps + 1, 2, 0}, {&other, 1, 0}};
    const struct path *path = kept_path(path_from_traces(traces, 2));
    assert_int_equal(path->count, 2);
    assert_int_equal(path_advance(path, 0, &steps[0], false), 0);
    assert_int_equal(path_advance(path, 0, &steps[1], false), 1);
    assert_int_equal(path_advance(path, 1, &steps[0], false), 1);
    assert_int_equal(path_advance(path, 1, &steps[2], false), 2);
    assert_int_equal(path_advance(path, 0, &steps[0], true), 1);
    /* A read that is worded anew for each request may be any. */
    assert_int_equal(path_advance(kept_path(path_from_traces(traces, 3)), 0, &steps[0], false), 1);
}

static const char *name_of(struct step step)
{
    return step_record(&step, "/world").name;
}

#define FORTY "0123456789012345678901234567890123456789"

static void a_step_has_a_short_name_for_people(void **state)
{
    (void)state;
    assert_string_equal(name_of((struct step){.kind = STEP_ANSWER}), "the answer");
    assert_string_equal(name_of((struct step){.kind = STEP_SEND, .object = "db"}), "a call to db");
    assert_string_equal(name_of((struct step){.kind = STEP_SEND, .object = "db", .label = "SET"}),
                        "db: SET");
    assert_string_equal(name_of((struct step){.kind = STEP_SYNC, .object = "/world"}), "fsync .");
    assert_string_equal(name_of((struct step){.object = "/world/d/" FORTY}), "write " FORTY);
    assert_string_equal(
        name_of((struct step){.object = "d/23456789012345678901234567890123456789"}),
        "write d/23456789012345678901234567890123456789");
    assert_string_equal(name_of((struct step){.object = "a", .label = "SET"}), "write a");
    assert_string_equal(name_of((struct step){.object = FORTY "x"}), "write " FORTY "…");
    assert_string_equal(kept_text(step_full_path(&(struct path_step){.object = "a"}, "/w")),
                        "/w/a");
    assert_string_equal(kept_text(step_full_path(&(struct path_step){.object = "/a"}, "/w")), "/a");
    assert_false(step_record(&(struct step){.kind = STEP_SEND, .object = "db"}, "/w").outside);
}

static void each_fault_has_its_own_points(void **state)
{
    (void)state;
    assert_points("fail: [any]", "[6, 1, 4]", false);
    assert_points("short: [own]", "[1, 4]", false);
    assert_points("lose: [any]", "[]", false);
    assert_points("{hold: [any], answered: true}", "[]", false);
    assert_points("{hold: [written], otherwise: [claimed]}", "[5, 6]", false);
}

static const char *why_none(const char *facts, const char *line)
{
    struct remark why;
    struct action action = action_compile(yaml(line));
    points_explain_none(facts_of(facts), &action.strike, &why);
    assert_int_not_equal(why.code, CODE_NONE);
    return kept_text(text_copy(why.reason.text));
}

static void a_fault_with_no_point_says_why(void **state)
{
    (void)state;
    assert_mentions(why_none("{}", "{send: A, lose: [any]}"), "no fsync");
    assert_mentions(why_none("{}", "{send: A, hold: [written]}"), "at which this can be tried");
    assert_mentions(why_none("{}", "{send: A, hold: [claimed], answered: true}"), "can be tried");
    assert_mentions(why_none("{}", "{send: A, hold: [claimed]}"), "no claim to take over");
    assert_mentions(why_none("path: {steps: [phase: claimed]}", "{send: A, hold: [claimed]}"),
                    "free of locks");
    assert_mentions(why_none("hidden_steps: {code: mapped-store, reason: memory}",
                             "{send: A, hold: [claimed]}"),
                    "memory");
}

static size_t count_points_on(const struct path *path, const char *line)
{
    struct action action = action_compile(yaml(line));
    struct points points = points_choose(path, &action.strike);
    free(points.indexes);
    return points.count;
}

static size_t count_points(struct path_step step, const char *line)
{
    return count_points_on(&(struct path){&step, 1, 0}, line);
}

static void a_step_about_which_little_is_known_is_tried(void **state)
{
    (void)state;
    const char *unlocked = "{send: A, hold: [any], unlocked: true}";
    assert_int_equal(
        count_points((struct path_step){.phase = PHASE_UNKNOWN}, "{send: A, hold: [claimed]}"), 1);
    assert_int_equal(count_points((struct path_step){.blocks = true}, unlocked), 0);
    assert_int_equal(count_points((struct path_step){.blocks = true, .stalls = true}, unlocked), 1);
}

static void the_first_page_of_each_phase_is_cut_short(void **state)
{
    (void)state;
    struct path *path = path_of("lock a, write a+, write a+, write a+");
    path->steps[2].phase = path->steps[3].phase = PHASE_WRITTEN;
    assert_true(path_is_short_point(path, 2));
    assert_false(path_is_short_point(path, 3));
}

static void a_path_takes_its_names_from_the_shortest_trace(void **state)
{
    (void)state;
    assert_string_equal(path_at(path_between("create k1, write beat", "create k2"), 0)->name,
                        "create k2");
    assert_string_equal(path_at(path_between("create k1", "create k2, write beat"), 0)->name,
                        "create k1");
    assert_string_equal(path_at(path_between("create k1", "create k2"), 0)->name, "create k1");
    assert_string_equal(progress("write a", "write ax", false), "0");
}

static void past_its_end_a_path_has_an_answer_in_no_phase(void **state)
{
    (void)state;
    struct path shortened = *trace_of("write a, write b");
    shortened.count = 1;
    const struct path_step *beyond = path_at(&shortened, 1);
    assert_int_equal(beyond->kind, STEP_ANSWER);
    assert_int_equal(beyond->phase, PHASE_UNKNOWN);
    assert_ptr_equal(path_at(NULL, 0), beyond);
    assert_int_equal(path_at(trace_of("write a"), 0)->phase, PHASE_UNKNOWN);
    assert_null(phase_in_words(PHASE_UNKNOWN));
    assert_string_equal(phase_in_words(PHASE_CLAIMED), "between claim and write");
}

static void a_path_that_is_read_replaces_the_one_before(void **state)
{
    (void)state;
    struct path path = path_copy(trace_of("write a, write b"));
    field_path.read(yaml("steps: [{kind: send, object: db}]"), &path);
    assert_string_equal(spelled(&path), "send db");
    path_release(&path);
    assert_int_equal(path.count, 0);
}

static void another_command_to_the_same_store_is_another_step(void **state)
{
    (void)state;
    struct path_step get =
        step_record(&(struct step){STEP_SEND, .object = "db", .detail = "GET"}, "/w");
    struct path_step set =
        step_record(&(struct step){STEP_SEND, .object = "db", .detail = "SET"}, "/w");
    struct path both = {0};
    path_append(&both, &get);
    path_append(&both, &set);
    const struct path first = {both.steps, 1, 0};
    assert_false(steps_are_alike(&get, &set));
    assert_false(path_has_like(&first, &set));
    assert_true(path_has_like(&both, &set));
    assert_int_equal(path_advance(&both, 0, &set, false), 0);
    assert_int_equal(path_advance(&both, 0, &get, false), 1);
    path_release(&both);
}

static void with_no_path_any_lock_counts(void **state)
{
    (void)state;
    assert_true(step_holds_lock(NULL, &(struct path_step){.locks = 1}));
    assert_false(step_holds_lock(NULL, &(struct path_step){0}));
}

static void a_number_in_a_name_may_change_but_not_come_or_go(void **state)
{
    (void)state;
    assert_string_equal(progress("write log-9.txt", "write log-.txt, write log-10.txt", false),
                        "01");
    assert_string_equal(progress("write log-.txt", "write log-9.txt", false), "0");
}

static void the_first_change_of_a_transaction_is_never_left_out(void **state)
{
    (void)state;
    assert_string_equal(marks("lock a, lock b+, write a++", path_may_leave_out), "xx.");
    assert_string_equal(marks("lock a, write a+, lock b+, write b++", path_may_leave_out), "x.xx");
    assert_string_equal(marks("send db, write a+, write a+", path_may_leave_out), "..x");
    assert_string_equal(marks("write a, unlock a", path_may_leave_out), ".x");
}

static void a_repeated_step_is_not_taken_for_a_later_one_unless_it_locks(void **state)
{
    (void)state;
    assert_string_equal(progress("write a, send db, write a", "write a, write a", true), "11");
    assert_string_equal(progress("lock a, unlock a+, lock a, write a+", "lock a, lock a", false),
                        "13");
}

static void a_step_within_one_transaction_is_not_taken_for_one_of_the_next(void **state)
{
    (void)state;
    assert_string_equal(progress("lock a, write a+, unlock a+, lock a, write b+",
                                 "lock a, write a+, write b+", false),
                        "122");
}

static void a_request_may_take_fewer_locks_than_the_path(void **state)
{
    (void)state;
    assert_string_equal(progress("lock a, write a+, unlock a+, lock a, unlock a+, answer c",
                                 "lock a, write a+, answer c", false),
                        "126");
    assert_string_equal(progress("send db, lock a, write a+", "send db, write a+", false), "13");
    assert_string_equal(progress("lock a, unlock a+, lock a, write a+", "lock a, write a+", false),
                        "14");
    assert_string_equal(progress("lock a, write a+", "write a", false), "2");
}

static void a_kill_after_a_sync_is_tried_where_a_commit_may_follow(void **state)
{
    (void)state;
    assert_string_equal(marks("write a, fsync a, answer c", path_is_kill_point), "xxx");
    assert_string_equal(marks("lock a, write a+, fsync a+, unlock a+", path_is_kill_point), "x.xx");
}

static void only_page_writes_are_thinned_out_in_a_long_run(void **state)
{
    (void)state;
    assert_string_equal(
        marks("lock a, write a+, write a+, write a+, write a+, write a+", path_is_failure_point),
        ".x.x..");
    assert_string_equal(marks("lock a, send db+, send db+, send db+, send db+", path_is_hold_point),
                        "xxxxx");
}

static void the_reply_of_a_foreign_store_is_never_lost(void **state)
{
    (void)state;
    struct path_step call = {.kind = STEP_SEND, .foreign = true};
    assert_false(path_is_loss_point(&(struct path){&call, 1, 0}, 0));
}

static void all_that_follows_an_early_answer_comes_after_it(void **state)
{
    (void)state;
    assert_string_equal(marks("answer c, write a, write b", path_follows_answer), ".xx");
}

enum { TRACE_STEPS = 4, TRACES = 3 * 3 * 3 * 3 };

/* The digits of `number` in base 3 are the kinds of its steps, which are all on one file. */
static struct path numbered_trace(int number)
{
    struct path trace = {0};
    for (size_t i = 0; i < TRACE_STEPS; i++, number /= 3)
        path_append(&trace, &(struct path_step){.kind = (enum step_kind)(number % 3),
                                                .object = text_intern("a")});
    return trace;
}

/* Whether the steps of `part` that have a bit in `chosen` come in `whole` in the same order. */
static bool is_subsequence(const struct path *part, unsigned chosen, const struct path *whole)
{
    size_t at = 0;
    for (unsigned i = 0; i < part->count; i++) {
        if (!set_has(chosen, i))
            continue;
        while (at < whole->count && whole->steps[at].kind != part->steps[i].kind)
            at++;
        if (at++ == whole->count)
            return false;
    }
    return true;
}

static void a_path_is_the_longest_sequence_that_two_traces_share(void **state)
{
    (void)state;
    for (int pair = 0; pair < TRACES * TRACES; pair++) {
        struct path traces[] = {numbered_trace(pair / TRACES), numbered_trace(pair % TRACES)};
        int most = 0;
        for (unsigned chosen = 0; chosen < 1U << TRACE_STEPS; chosen++)
            if (__builtin_popcount(chosen) > most && is_subsequence(&traces[0], chosen, &traces[1]))
                most = __builtin_popcount(chosen);
        struct path path = path_from_traces(traces, 2);
        assert_int_equal(path.count, most);
        assert_true(is_subsequence(&path, ~0U, &traces[0]) &&
                    is_subsequence(&path, ~0U, &traces[1]));
        path_release(&path);
        path_release(&traces[0]);
        path_release(&traces[1]);
    }
}

static void no_trace_is_left_out_unless_that_lengthens_the_path(void **state)
{
    (void)state;
    const struct path traces[] = {*trace_of("lock a, write a+"), *trace_of("lock a, write a+"),
                                  *trace_of("lock a, write a")};
    assert_string_equal(spelled(kept_path(path_from_most_traces(traces, 3))), "lock a, write a");
}

static void a_fault_is_tried_wherever_the_path_suits_it(void **state)
{
    (void)state;
    assert_int_equal(
        count_points_on(path_of("write a, fsync a, send db"), "{send: A, lose: [any]}"), 2);
    assert_int_equal(
        count_points_on(path_of("answer c, write a"), "{send: A, hold: [any], answered: true}"), 1);
    assert_int_equal(count_points_on(path_of("lock a, write a+, write a+, write a+, write a+"),
                                     "{send: A, hold: [any]}"),
                     3);
}

static void a_kill_is_never_merged_across_the_start_of_a_phase(void **state)
{
    (void)state;
    struct path *path = path_of("lock a, write a+");
    assert_int_equal(count_points_on(path, "{send: A, kill: [any]}"), 1);
    path->steps[1].phase = PHASE_CLAIMED;
    assert_int_equal(count_points_on(path, "{send: A, kill: [any]}"), 2);
}

static void a_checkpoint_is_known_by_the_files_of_its_database(void **state)
{
    (void)state;
    const struct path *path = path_of("lock a.db-shm, write a.db-wal, write b, write b-wal");
    path_foreach (step, trace_of("fsync a.db-wal, write a.db, truncate a.db, remove a.db-shm"))
        assert_true(path_sees_checkpoint(path, step));
    path_foreach (step, trace_of("lock a.db, write a.db-wal, write a.db2, write a, write b"))
        assert_false(path_sees_checkpoint(path, step));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_path_is_what_every_request_does),
        cmocka_unit_test(a_file_with_a_new_name_each_time_is_one_object),
        cmocka_unit_test(a_file_is_known_again_when_the_numbers_in_its_name_change),
        cmocka_unit_test(a_trace_takes_a_path_whatever_its_pages),
        cmocka_unit_test(one_of_a_few_files_is_still_the_same_step),
        cmocka_unit_test(one_disturbed_trace_does_not_take_a_step_off_the_path),
        cmocka_unit_test(a_lock_that_is_always_held_does_not_count),
        cmocka_unit_test(steps_off_the_path_change_nothing),
        cmocka_unit_test(a_transaction_may_write_more_or_fewer_pages),
        cmocka_unit_test(only_a_loose_request_may_leave_any_step_out),
        cmocka_unit_test(kills_that_leave_the_same_state_are_merged),
        cmocka_unit_test(only_what_can_really_fail_is_failed),
        cmocka_unit_test(a_step_is_named_relative_to_its_world),
        cmocka_unit_test(the_most_telling_points_come_first),
        cmocka_unit_test(holds_are_never_merged),
        cmocka_unit_test(otherwise_stands_in_for_a_phase_with_no_step),
        cmocka_unit_test(a_request_is_answering_from_its_last_other_step_on),
        cmocka_unit_test(a_destination_keeps_its_name_if_it_recurs_at_all),
        cmocka_unit_test(the_answer_is_not_crowded_out_by_what_races_with_it),
        cmocka_unit_test(a_step_that_always_carries_a_mark_is_not_one_that_lacks_it),
        cmocka_unit_test(a_ping_does_not_pass_for_another_read),
        cmocka_unit_test(a_step_has_a_short_name_for_people),
        cmocka_unit_test(each_fault_has_its_own_points),
        cmocka_unit_test(a_fault_with_no_point_says_why),
        cmocka_unit_test(a_step_about_which_little_is_known_is_tried),
        cmocka_unit_test(the_first_page_of_each_phase_is_cut_short),
        cmocka_unit_test(a_path_takes_its_names_from_the_shortest_trace),
        cmocka_unit_test(past_its_end_a_path_has_an_answer_in_no_phase),
        cmocka_unit_test(a_path_that_is_read_replaces_the_one_before),
        cmocka_unit_test(another_command_to_the_same_store_is_another_step),
        cmocka_unit_test(a_checkpoint_is_known_by_the_files_of_its_database),
        cmocka_unit_test(with_no_path_any_lock_counts),
        cmocka_unit_test(a_number_in_a_name_may_change_but_not_come_or_go),
        cmocka_unit_test(the_first_change_of_a_transaction_is_never_left_out),
        cmocka_unit_test(a_repeated_step_is_not_taken_for_a_later_one_unless_it_locks),
        cmocka_unit_test(a_step_within_one_transaction_is_not_taken_for_one_of_the_next),
        cmocka_unit_test(a_request_may_take_fewer_locks_than_the_path),
        cmocka_unit_test(a_kill_after_a_sync_is_tried_where_a_commit_may_follow),
        cmocka_unit_test(only_page_writes_are_thinned_out_in_a_long_run),
        cmocka_unit_test(the_reply_of_a_foreign_store_is_never_lost),
        cmocka_unit_test(all_that_follows_an_early_answer_comes_after_it),
        cmocka_unit_test(a_path_is_the_longest_sequence_that_two_traces_share),
        cmocka_unit_test(no_trace_is_left_out_unless_that_lengthens_the_path),
        cmocka_unit_test(a_fault_is_tried_wherever_the_path_suits_it),
        cmocka_unit_test(a_kill_is_never_merged_across_the_start_of_a_phase),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
