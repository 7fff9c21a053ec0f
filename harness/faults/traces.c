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

/* The first step from `index` on that does not vary with the state of a store. */
static size_t next_steady(const struct path *steps, size_t index)
{
    for (; index < steps->count; index++) {
        const struct path_step *step = path_at(steps, index);
        bool is_next_page =
            step->kind == STEP_WRITE && index && steps_are_alike(step, path_at(steps, index - 1));
        bool only_reads = step->kind == STEP_LOCK && text_is(step->detail, "shared");
        if (!is_next_page && !only_reads && step->kind != STEP_UNLOCK)
            break;
    }
    return index;
}

bool trace_takes_path(const struct path *trace, const struct path *path)
{
    for (size_t taken = next_steady(trace, 0), wanted = next_steady(path, 0);
         taken < trace->count && wanted < path->count;
         taken = next_steady(trace, taken + 1), wanted = next_steady(path, wanted + 1)) {
        const struct path_step *step = path_at(trace, taken), *usual = path_at(path, wanted);
        if (step->kind == STEP_ANSWER || usual->kind == STEP_ANSWER)
            return step->kind == usual->kind;
        if (step->kind != usual->kind || step->detail != usual->detail ||
            (step->object != usual->object && !text_is(usual->object, ANY_FILE)) ||
            (usual->statement && step->statement != usual->statement))
            return false;
    }
    return false;
}
