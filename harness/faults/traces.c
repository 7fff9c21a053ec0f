#include "harness/faults/traces.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <stdlib.h>
#include <string.h>

/*
 * A file must be in every trace to keep its name: one of a few, chosen by the key or the instance,
 * is still the same step. A destination is named wherever it recurs.
 */
static bool has_lasting_name(const struct path *traces, size_t count, const struct path_step *step)
{
    size_t touching = 0;
    for (size_t i = 0; i < count; i++)
        touching += path_find_object(&traces[i], step->object) != NULL;
    return touching >= (step_kind_is_on_file(step->kind) ? count : 2);
}

static bool has_statement(const struct path *trace, const char *statement)
{
    path_foreach (step, trace)
        if (step->statement == statement)
            return true;
    return false;
}

static bool is_fixed_read(const struct path *traces, size_t count, const struct path_step *step)
{
    bool is_fixed = step->statement && strcasestr(step->statement, ": SELECT ");
    for (size_t i = 0; i < count; i++)
        is_fixed = is_fixed && has_statement(&traces[i], step->statement);
    return is_fixed;
}

/* A copy of one of the traces, in which names that change are ANY_FILE, and the flags are set. */
static struct path generalise(const struct path *traces, size_t count, const struct path *trace)
{
    struct path copy = path_copy(trace);
    copy.lasting_locks = INT32_MAX;
    path_foreach (step, trace)
        if (step->locks < copy.lasting_locks)
            copy.lasting_locks = step->locks;
    for (size_t i = 0; i < copy.count; i++) {
        struct path_step *step = &copy.steps[i];
        if (!has_lasting_name(traces, count, step))
            step->object = text_intern(ANY_FILE);
        step->locked = step_holds_lock(&copy, step);
        step->is_fixed_read = is_fixed_read(traces, count, step);
    }
    return copy;
}

/* Work that races with the answer must not crowd it out of the path. */
static uint32_t worth_of(const struct path_step *step)
{
    return step->kind == STEP_ANSWER ? UINT16_MAX : 1;
}

/* Cuts `path` down to the longest subsequence that `other` has too. */
static void keep_common(struct path *path, const struct path *other)
{
    size_t rows = path->count;
    size_t columns = other->count;
    uint32_t(*longest)[columns + 1] = allocate((rows + 1) * sizeof *longest);
    for (size_t r = rows; r--;)
        for (size_t c = columns; c--;)
            if (steps_are_alike(&path->steps[r], &other->steps[c]))
                longest[r][c] = longest[r + 1][c + 1] + worth_of(&path->steps[r]);
            else
                longest[r][c] = longest[r + (longest[r + 1][c] > longest[r][c + 1])]
                                       [c + (longest[r + 1][c] <= longest[r][c + 1])];
    path->count = 0;
    for (size_t r = 0, c = 0; r < rows && c < columns;) {
        if (steps_are_alike(&path->steps[r], &other->steps[c])) {
            path->steps[r].locked &= other->steps[c].locked;
            path->steps[r].marked &= other->steps[c++].marked;
            path->steps[path->count++] = path->steps[r++];
        } else if (longest[r + 1][c] > longest[r][c + 1]) {
            r++;
        } else {
            c++;
        }
    }
    free(longest);
}

/* Of all traces but the one at `left_out`, which still has its say on which names last. */
static struct path path_without(const struct path *traces, size_t count, size_t left_out)
{
    /* The shortest is the likeliest to hold nothing but the request's own steps. */
    const struct path *shortest = &traces[left_out == 0];
    for (size_t i = 0; i < count; i++)
        if (i != left_out && traces[i].count < shortest->count)
            shortest = &traces[i];
    struct path path = generalise(traces, count, shortest);
    for (size_t i = 0; i < count; i++) {
        struct path other = generalise(traces, count, &traces[i]);
        if (i != left_out)
            keep_common(&path, &other);
        path_release(&other);
    }
    return path;
}

struct path path_from_traces(const struct path *traces, size_t count)
{
    return path_without(traces, count, count);
}

struct path path_from_most_traces(const struct path *traces, size_t count)
{
    struct path longest = path_from_traces(traces, count);
    for (size_t i = 0; i < count; i++) {
        struct path path = path_without(traces, count, i);
        bool is_longer = path.count > longest.count;
        path_release(is_longer ? &longest : &path);
        if (is_longer)
            longest = path;
    }
    return longest;
}

/* Otherwise a lock ends unseen, as its file is closed. */
static bool is_ever_unlocked(const struct path *steps, const char *object)
{
    path_foreach (step, steps)
        if (step->kind == STEP_UNLOCK && step->object == object)
            return true;
    return false;
}

/* Its steps up to the first answer, less those that vary within a store's transaction. */
static struct path outline_of(const struct path *steps)
{
    struct path outline = {0};
    bool is_in_transaction = false;
    path_foreach (step, steps) {
        bool locks = step->kind == STEP_LOCK && !text_is(step->detail, "shared");
        bool is_next_page =
            step->kind == STEP_WRITE && steps_are_alike(step, path_at(&outline, outline.count - 1));
        bool varies = step->kind == STEP_UNLOCK || (step->kind == STEP_LOCK && !locks) ||
                      (is_in_transaction && (locks || is_next_page));
        if (!varies)
            path_append(&outline, step);
        if (locks || step->kind == STEP_UNLOCK)
            is_in_transaction = locks && is_ever_unlocked(steps, step->object);
        if (step->kind == STEP_ANSWER)
            break;
    }
    return outline;
}

static bool stands_for(const struct path_step *usual, const struct path_step *step)
{
    return step->kind == usual->kind && step->detail == usual->detail &&
           (step->object == usual->object || text_is(usual->object, ANY_FILE)) &&
           (!usual->statement || step->statement == usual->statement);
}

bool trace_takes_path(const struct path *trace, const struct path *path)
{
    struct path taken = outline_of(trace), usual = outline_of(path);
    bool is_same = taken.count && taken.count == usual.count;
    for (size_t i = 0; is_same && i < taken.count; i++)
        is_same = stands_for(&usual.steps[i], &taken.steps[i]);
    path_release(&taken);
    path_release(&usual);
    return is_same;
}
