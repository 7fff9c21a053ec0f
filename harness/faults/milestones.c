#include "harness/faults/milestones.h"

#include "harness/base/text.h"

#include <string.h>

const struct path_step *path_find_milestone(const struct path *path, enum phase phase, size_t end)
{
    const struct path_step *changed = NULL;
    for (size_t i = 0; i < end; i++) {
        const struct path_step *step = path_at(path, i);
        if (step->kind != STEP_LOCK && step->kind != STEP_UNLOCK)
            changed = step;
        if (changed && step->phase != phase && path_at(path, i + 1)->phase == phase)
            return changed;
    }
    return NULL;
}

/* A claim or a stored answer may hold the marker too, but then beside the key. */
static const struct path_step *find_marker(const struct path_step *first,
                                           const struct path_step *end, const char *object)
{
    const struct path_step *found = NULL;
    for (const struct path_step *step = first; step < end; step++)
        if (step->has_marker && step->kind != STEP_ANSWER && (!object || step->object == object) &&
            (!found || (found->has_key && !step->has_key)))
            found = step;
    return found;
}

/* A prepared COMMIT and MongoDB's commitTransaction show only in the statement. */
static bool only_commits(const struct path_step *step)
{
    static const char commit[] = ": commit";
    const char *sent = step->statement ? strstr(step->statement, ": ") : NULL;
    return sent ? strncasecmp(sent, commit, strlen(commit)) == 0 : text_is(step->detail, "COMMIT");
}

const struct path_step *path_find_write(const struct path *path)
{
    const struct path_step *write = path_find_milestone(path, PHASE_WRITTEN, path->count);
    if (!write)
        return path->count ? find_marker(path->steps, path->steps + path->count, NULL) : NULL;
    if (!only_commits(write) || write->has_marker)
        return write;
    const struct path_step *first = write;
    while (first > path->steps && first[-1].phase == write->phase)
        first--;
    const struct path_step *statement = find_marker(first, write, write->object);
    return statement ? statement : write;
}

const struct path_step *path_find_claim(const struct path *path)
{
    const struct path_step *claim = path_find_milestone(path, PHASE_CLAIMED, path->count);
    if (!claim || !only_commits(claim))
        return claim;
    for (size_t i = (size_t)(claim - path->steps) + 1; i--;)
        if (path->steps[i].has_key && path->steps[i].object == claim->object)
            return &path->steps[i];
    return claim;
}
