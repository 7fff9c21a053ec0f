#include "harness/interpreter/points.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"

#include <stdlib.h>

enum rank { AT_BOUNDARY, FREE_OF_LOCKS, ANY_OTHER, RANKS };

static bool is_unlocked(const struct path_step *step)
{
    /* Where a lone instance stalls, another would not, so the step must show as untried. */
    return !step->locked && (!step->blocks || step->stalls);
}

static bool begins_phase(const struct path *path, size_t index)
{
    return index && path_at(path, index)->phase != path_at(path, index - 1)->phase;
}

static bool suits(const struct path *path, size_t index, enum fault fault)
{
    switch (fault) {
    case FAULT_KILL:
        return path_is_kill_point(path, index) || begins_phase(path, index);
    case FAULT_POWER:
        return path_is_power_point(path, index);
    case FAULT_FAIL:
        return path_is_failure_point(path, index);
    case FAULT_SHORT:
        return path_is_short_point(path, index);
    case FAULT_LOSE:
        return path_is_loss_point(path, index);
    default:
        return path_is_hold_point(path, index);
    }
}

/* Most faults show just after the claim or the write, or just before the answer. */
static enum rank rank_of(const struct path *path, size_t index)
{
    const struct path_step *step = path_at(path, index);
    if (begins_phase(path, index) || step->kind == STEP_ANSWER)
        return AT_BOUNDARY;
    return is_unlocked(step) ? FREE_OF_LOCKS : ANY_OTHER;
}

/* Opening a file to write it afresh counts as making it. With nothing left to write, no harm is
 * open. */
static bool follows_clearing(const struct path *path, size_t index)
{
    enum step_kind kind = index ? path_at(path, index - 1)->kind : STEP_ANSWER;
    bool is_refilled = false;
    for (size_t i = index; i < path->count; i++)
        is_refilled |= path_at(path, i)->kind == STEP_WRITE ||
                       path_at(path, i)->kind == STEP_RENAME || path_at(path, i)->kind == STEP_LINK;
    return is_refilled && (kind == STEP_CREATE || kind == STEP_TRUNCATE || kind == STEP_REMOVE);
}

static bool is_wanted(const struct path *path, size_t index, const struct strike *strike,
                      unsigned places)
{
    const struct path_step *step = path_at(path, index);
    bool is_placed = set_has(places, PLACE_ANY) || set_has(places, PLACE_OWN) ||
                     set_has(places, PLACE_JOB) || step->phase == PHASE_UNKNOWN ||
                     set_has(places, step->phase);
    if (set_has(places, PLACE_JOB) && strike->fault == FAULT_HOLD &&
        !path_begins_stretch(path, index))
        return false;
    return is_placed && suits(path, index, strike->fault) &&
           (!strike->unlocked || is_unlocked(step)) && (!strike->locked || !is_unlocked(step)) &&
           (!strike->answered || path_follows_answer(path, index)) &&
           (!strike->cleared || follows_clearing(path, index));
}

static void choose(const struct path *path, const struct strike *strike, unsigned places,
                   struct points *points)
{
    for (enum rank rank = AT_BOUNDARY; rank < RANKS; rank++)
        for (size_t i = 0; i < path->count; i++)
            if (rank_of(path, i) == rank && is_wanted(path, i, strike, places))
                points->indexes[points->count++] = i;
}

struct points points_choose(const struct path *path, const struct strike *strike)
{
    struct points points = {.indexes = allocate((path->count + 1) * sizeof *points.indexes)};
    choose(path, strike, strike->places, &points);
    points.is_fallback = strike->otherwise && !points.count;
    if (points.is_fallback)
        choose(path, strike, strike->otherwise, &points);
    return points;
}

const char *service_near(const struct path *path, size_t index, const json_t *services)
{
    for (size_t back = 0; back <= 1 && back <= index; back++) {
        const struct path_step *step = path_at(path, index - back);
        if (step->kind == STEP_SEND && json_has_text(services, step->object))
            return step->object;
    }
    return NULL;
}

void points_keep_near(struct points *points, const struct path *path, const json_t *services)
{
    size_t kept = 0;
    for (size_t i = 0; i < points->count; i++)
        if (service_near(path, points->indexes[i], services))
            points->indexes[kept++] = points->indexes[i];
    points->count = kept;
}

void points_explain_none(const struct facts *facts, const struct strike *strike, struct remark *why)
{
    if (set_has(strike->places, PLACE_JOB))
        remark_set(why, CODE_NO_WINDOW, NULL, "a job takes no step at which this can be tried");
    else if (strike->fault == FAULT_LOSE)
        remark_set(why, CODE_NO_WINDOW, NULL,
                   "a write makes no fsync, and no call to a service that idemrig started");
    else if (!set_has(strike->places, PHASE_CLAIMED) || strike->answered || strike->cleared)
        remark_set(why, CODE_NO_WINDOW, NULL, "a write takes no step at which this can be tried");
    else if (facts_anchor(facts) != NO_INDEX)
        remark_set(why, CODE_NO_WINDOW, NULL, "no step between claim and write is free of locks");
    else
        facts_explain_no_anchor(facts, why);
}
