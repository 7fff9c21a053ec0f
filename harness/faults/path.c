#include "harness/faults/path.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_RUN = 3, LONGEST_NAME = 40 };

static json_t *name_step(const struct step *step, const char *object)
{
    const char *slash = strrchr(object, '/');
    const char *shown = strlen(object) > LONGEST_NAME && slash ? slash + 1 : object;
    char *name;
    if (step->kind == STEP_ANSWER)
        name = text_copy("the answer");
    else if (step->kind == STEP_SEND && step->label[0])
        name = text_format("%s: %s", shown, step->label);
    else if (step->kind == STEP_SEND)
        name = text_format("a call to %s", shown);
    else
        name = text_format("%s %.*s%s", step_kind_name(step->kind), LONGEST_NAME, shown,
                           strlen(shown) > LONGEST_NAME ? "…" : "");
    json_t *value = json_from_text(name);
    free(name);
    return value;
}

const char *path_within(const char *file, const char *dir)
{
    if (!text_starts(file, dir))
        return file;
    return file[strlen(dir)] ? file + strlen(dir) + 1 : ".";
}

char *step_full_path(const json_t *step, const char *dir)
{
    const char *object = member_text(step, "object");
    return object[0] == '/' ? text_copy(object) : text_format("%s/%s", dir, object);
}

json_t *step_to_json(const struct step *step, const char *dir)
{
    const char *object = path_within(step->object, dir);
    bool inside = object != step->object;
    return json_pack("{sssosssosbsb}", "kind", step_kind_name(step->kind), "object",
                     json_from_text(object), "detail", step->detail, "name",
                     name_step(step, object), "foreign", step->foreign, "outside",
                     step_kind_is_on_file(step->kind) && !inside);
}

char *step_signature(const json_t *step)
{
    return text_format("%s %s %s", member_text(step, "kind"), member_text(step, "detail"),
                       member_text(step, "object"));
}

enum step_kind step_kind_of(const json_t *step)
{
    return step_kind_from_name(member_text(step, "kind"));
}

static bool agree_on(const json_t *one, const json_t *other, const char *program)
{
    return json_equal(json_object_get(one, program), json_object_get(other, program));
}

static bool are_alike(const json_t *one, const json_t *other)
{
    return agree_on(one, other, "kind") && agree_on(one, other, "detail") &&
           agree_on(one, other, "object");
}

static bool touches(const json_t *steps, const json_t *object)
{
    size_t i;
    json_t *step;
    json_array_foreach (steps, i, step)
        if (json_equal(json_object_get(step, "object"), object))
            return true;
    return false;
}

static size_t count_touching(const json_t *traces, const json_t *object)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(traces); i++)
        count += touches(json_array_get(traces, i), object);
    return count;
}

/*
 * A file must be in every trace to keep its name: one of a few, chosen by the key or the instance,
 * is still the same step. A destination is named wherever it recurs.
 */
static bool has_lasting_name(const json_t *traces, const json_t *step)
{
    size_t least = step_kind_is_on_file(step_kind_of(step)) ? json_array_size(traces) : 2;
    return count_touching(traces, json_object_get(step, "object")) >= least;
}

/* A copy of one trace, in which names that change are "*" and lock counts are flags. */
static json_t *generalise(const json_t *traces, const json_t *trace)
{
    json_t *copy = json_deep_copy(trace);
    json_int_t lasting_locks = INT32_MAX; /* such as one on a pid file */
    size_t i;
    json_t *step;
    json_array_foreach (copy, i, step)
        if (member_integer(step, "locks") < lasting_locks)
            lasting_locks = member_integer(step, "locks");
    json_array_foreach (copy, i, step) {
        if (!has_lasting_name(traces, step))
            json_object_set_new(step, "object", json_string("*"));
        json_object_set_new(step, "locked",
                            json_boolean(member_integer(step, "locks") > lasting_locks));
        json_object_set_new(step, "lasting_locks", json_integer(lasting_locks));
        json_object_del(step, "locks");
    }
    return copy;
}

/* Work that races with the answer must not crowd it out of the path. */
static uint32_t worth_of(const json_t *step)
{
    return step_kind_of(step) == STEP_ANSWER ? UINT16_MAX : 1;
}

static void keep_flag_if_shared(json_t *step, const json_t *other, const char *flag)
{
    json_object_set_new(step, flag,
                        json_boolean(member_flag(step, flag) && member_flag(other, flag)));
}

/* Their longest common subsequence, as a new array of `one`'s steps. */
static json_t *in_common(const json_t *one, const json_t *other)
{
    size_t rows = json_array_size(one);
    size_t columns = json_array_size(other);
    uint32_t(*longest)[columns + 1] = allocate((rows + 1) * sizeof *longest);
    for (size_t r = rows; r--;)
        for (size_t c = columns; c--;)
            if (are_alike(json_array_get(one, r), json_array_get(other, c)))
                longest[r][c] = longest[r + 1][c + 1] + worth_of(json_array_get(one, r));
            else
                longest[r][c] = longest[r + (longest[r + 1][c] > longest[r][c + 1])]
                                       [c + (longest[r + 1][c] <= longest[r][c + 1])];
    json_t *common = json_array();
    for (size_t r = 0, c = 0; r < rows && c < columns;) {
        if (are_alike(json_array_get(one, r), json_array_get(other, c))) {
            keep_flag_if_shared(json_array_get(one, r), json_array_get(other, c), "locked");
            keep_flag_if_shared(json_array_get(one, r), json_array_get(other, c++), "marked");
            json_array_append(common, json_array_get(one, r++));
        } else if (longest[r + 1][c] > longest[r][c + 1]) {
            r++;
        } else {
            c++;
        }
    }
    free(longest);
    return common;
}

json_t *path_from_traces(const json_t *traces)
{
    /* The shortest is the likeliest to hold nothing but the request's own steps. */
    const json_t *shortest = json_array_get(traces, 0);
    size_t i;
    json_t *trace;
    json_array_foreach (traces, i, trace)
        if (json_array_size(trace) < json_array_size(shortest))
            shortest = trace;
    json_t *path = generalise(traces, shortest);
    json_array_foreach (traces, i, trace) {
        json_t *other = generalise(traces, trace);
        json_t *common = in_common(path, other);
        json_decref(other);
        json_decref(path);
        path = common;
    }
    return path;
}

bool step_holds_lock(const json_t *path, const json_t *step)
{
    return member_integer(step, "locks") > member_integer(json_array_get(path, 0), "lasting_locks");
}

static bool is_about_locks(const json_t *step)
{
    return step_kind_of(step) == STEP_LOCK || step_kind_of(step) == STEP_UNLOCK;
}

/* The length of the decimal or hexadecimal number that `text` starts with, or 0. */
static size_t number_length(const char *text)
{
    size_t length = strspn(text, "0123456789abcdefABCDEF");
    return strcspn(text, "0123456789") < length ? length : 0;
}

/* As a log's name does when it is rotated, or a day has passed. */
static bool differ_only_in_numbers(const char *one, const char *other)
{
    while (*one && *other) {
        bool are_numbers = number_length(one) && number_length(other);
        if (!are_numbers && *one != *other)
            return false;
        one += are_numbers ? number_length(one) : 1;
        other += are_numbers ? number_length(other) : 1;
    }
    return *one == *other;
}

static bool matches(const json_t *path, size_t index, const json_t *step)
{
    const json_t *wanted = json_array_get(path, index);
    if (!agree_on(wanted, step, "kind") || !agree_on(wanted, step, "detail") ||
        (is_about_locks(step) && member_flag(wanted, "locked") != step_holds_lock(path, step)) ||
        (member_flag(wanted, "marked") && !member_flag(step, "marked")))
        return false;
    if (agree_on(wanted, step, "object"))
        return true;
    return !touches(path, json_object_get(step, "object")) &&
           (member_is(wanted, "object", "*") ||
            (step_kind_is_on_file(step_kind_of(step)) &&
             differ_only_in_numbers(member_text(wanted, "object"), member_text(step, "object"))));
}

static bool is_locked_at(const json_t *path, size_t index)
{
    return member_flag(json_array_get(path, index), "locked");
}

/*
 * How a store takes its locks, and which pages it writes under one, depend on what it did before.
 * That it changes something in each transaction does not.
 */
bool path_may_leave_out(const json_t *path, size_t index)
{
    if (is_about_locks(json_array_get(path, index)))
        return true;
    for (size_t i = index; i && is_locked_at(path, i) && is_locked_at(path, i - 1); i--)
        if (!is_about_locks(json_array_get(path, i - 1)))
            return true;
    return false;
}

size_t path_advance(const json_t *path, size_t passed, const json_t *step, bool loosely)
{
    if (passed && !is_about_locks(step) && matches(path, passed - 1, step))
        return passed + matches(path, passed, step);
    bool stays_in_transaction =
        passed && is_locked_at(path, passed - 1) && step_holds_lock(path, step);
    for (size_t i = passed; i < json_array_size(path); i++) {
        if (matches(path, i, step))
            return i + 1;
        if (!loosely &&
            (!path_may_leave_out(path, i) || (stays_in_transaction && !is_locked_at(path, i))))
            break;
    }
    return passed;
}

/* The bounds of the run of like steps around `index`; `end` is just past it. */
static void find_run(const json_t *path, size_t index, size_t *start, size_t *end)
{
    const json_t *step = json_array_get(path, index);
    for (*start = index; *start && are_alike(json_array_get(path, *start - 1), step);)
        --*start;
    for (*end = index; are_alike(json_array_get(path, *end), step);)
        ++*end;
}

/* A store that writes many pages under one lock is tried at its first, and half-way through. */
static bool is_within_long_run(const json_t *path, size_t index)
{
    const json_t *step = json_array_get(path, index);
    size_t start, end;
    find_run(path, index, &start, &end);
    return step_kind_of(step) == STEP_WRITE && member_flag(step, "locked") &&
           end - start > SHORT_RUN && index != start && index != (start + end) / 2;
}

bool path_is_hold_point(const json_t *path, size_t index)
{
    return !is_within_long_run(path, index);
}

bool path_is_kill_point(const json_t *path, size_t index)
{
    if (index == 0)
        return true;
    enum step_kind kind = step_kind_of(json_array_get(path, index));
    switch (step_kind_of(json_array_get(path, index - 1))) {
    case STEP_LOCK:
    case STEP_UNLOCK: /* locks die with their process */
        return kind == STEP_ANSWER;
    case STEP_SYNC: /* a kill loses no cached page, but a commit in shared memory may follow */
        return kind == STEP_ANSWER || kind == STEP_UNLOCK;
    default:
        return !is_within_long_run(path, index);
    }
}

bool path_is_failure_point(const json_t *path, size_t index)
{
    return step_kind_errno(step_kind_of(json_array_get(path, index))) &&
           !is_within_long_run(path, index);
}

bool path_is_loss_point(const json_t *path, size_t index)
{
    const json_t *step = json_array_get(path, index);
    return step_kind_of(step) == STEP_SYNC ||
           (step_kind_of(step) == STEP_SEND && !member_flag(step, "foreign"));
}

bool path_answers_from(const json_t *path, size_t index)
{
    for (size_t i = index; i < json_array_size(path); i++)
        if (step_kind_of(json_array_get(path, i)) == STEP_ANSWER)
            return true;
    return false;
}

bool path_only_answers(const json_t *path, size_t index)
{
    for (size_t i = index; i < json_array_size(path); i++)
        if (step_kind_of(json_array_get(path, i)) != STEP_ANSWER)
            return false;
    return true;
}

bool path_follows_answer(const json_t *path, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (step_kind_of(json_array_get(path, i)) == STEP_ANSWER)
            return true;
    return false;
}
