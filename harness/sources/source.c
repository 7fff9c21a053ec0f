#include "harness/sources/source.h"

#include "harness/base/json.h"
#include "harness/base/list.h"
#include "harness/base/memory.h"
#include "harness/base/record.h"
#include "harness/sources/code_search.h"

#include <stdlib.h>

enum { MOST_CALLERS = 4 };

/* What was found by a clue that does not change: a statement, or the stack of a landmark. */
struct memo {
    const char *project;
    const char *clue;
    struct frames frames;
};

static struct list remembered;

static struct frames *recall(const char *project, const char *clue)
{
    list_foreach (struct memo, known, &remembered)
        if (known->project == project && known->clue == clue)
            return &known->frames;
    return NULL;
}

static const struct frames *remember(const char *project, const char *clue, struct frames frames)
{
    struct memo *known = allocate(sizeof *known);
    *known = (struct memo){project, clue, frames};
    list_append(&remembered, known);
    return &known->frames;
}

static struct frame find_code(const char *project, const char *code)
{
    const struct frames *known = recall(project, code);
    if (!known)
        known = remember(project, code, (struct frames){{code_search(project, code)}, 1});
    return known->at[0];
}

static const struct frames *unwind_landmark(const char *project, const char *stack)
{
    const struct frames *known = recall(project, stack);
    return known ? known : remember(project, stack, frames_unwind(stack, project));
}

static json_t *describe(struct frame frame)
{
    return json_pack("{sosiso*}", "file", json_from_text(frame.file), "line", frame.line,
                     "function", json_from_text(frame.function));
}

json_t *source_find(const char *project, struct clues clues, const char *const landmarks[2])
{
    project = text_intern(project);
    bool is_landmark = clues.stack == landmarks[0] || clues.stack == landmarks[1];
    struct frames frames =
        is_landmark ? *unwind_landmark(project, clues.stack) : frames_unwind(clues.stack, project);
    size_t first = 0;
    for (size_t i = 0; i < 2 && frames.count; i++) {
        size_t wrappers = frames_count_wrappers(&frames, unwind_landmark(project, landmarks[i]));
        first = wrappers > first ? wrappers : first;
    }

    /* The statement's own line is nearer the mark than that of the call which sends it. */
    struct frame written = clues.code ? find_code(project, clues.code) : (struct frame){0};
    struct frame frame = written.file ? written : frames.at[first];
    if (!frame.file)
        return NULL;
    bool is_called_there = frames.at[first].file == frame.file;
    if (is_called_there && !frame.function)
        frame.function = frames.at[first].function;
    json_t *source = describe(frame);
    json_t *callers = json_array();
    for (size_t i = first + is_called_there; i < frames.count && i <= first + MOST_CALLERS; i++)
        json_array_append_new(callers, describe(frames.at[i]));
    if (json_array_size(callers))
        json_object_set(source, "callers", callers);
    json_decref(callers);
    return source;
}
