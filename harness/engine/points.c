#include "harness/engine/points.h"

#include "harness/base/json.h"
#include "harness/engine/preconditions.h"
#include "harness/engine/script.h"
#include "harness/faults/path.h"

enum rank { AT_BOUNDARY, FREE_OF_LOCKS, ANY_OTHER, RANKS };

static bool is_unlocked(const json_t *step)
{
    /* Where a lone instance stalls, another would not, so the step must show as untried. */
    return !member_flag(step, "locked") &&
           (!member_flag(step, "blocks") || member_flag(step, "stalls"));
}

static bool begins_phase(const json_t *path, size_t index)
{
    return index &&
           phase_of(json_array_get(path, index)) != phase_of(json_array_get(path, index - 1));
}

static bool suits(const json_t *path, size_t index, enum fault fault)
{
    switch (fault) {
    case FAULT_KILL:
        return path_is_kill_point(path, index) || begins_phase(path, index);
    case FAULT_FAIL:
        return path_is_failure_point(path, index);
    case FAULT_LOSE:
        return path_is_loss_point(path, index);
    default:
        return path_is_hold_point(path, index);
    }
}

/* Most faults show just after the claim or the write, or just before the answer. */
static enum rank rank_of(const json_t *path, size_t index)
{
    const json_t *step = json_array_get(path, index);
    if (begins_phase(path, index) || step_kind_of(step) == STEP_ANSWER)
        return AT_BOUNDARY;
    return is_unlocked(step) ? FREE_OF_LOCKS : ANY_OTHER;
}

static json_t *choose(const json_t *path, const json_t *step, enum fault fault, const json_t *where)
{
    json_t *points = json_array();
    bool anywhere = json_has_text(where, "any") || json_has_text(where, "own");
    for (enum rank rank = AT_BOUNDARY; rank < RANKS; rank++) {
        size_t i;
        json_t *point;
        json_array_foreach (path, i, point)
            if (rank_of(path, i) == rank && suits(path, i, fault) &&
                (anywhere || phase_of(point) == PHASE_UNKNOWN ||
                 json_has_text(where, phase_name(phase_of(point)))) &&
                (!member_flag(step, "unlocked") || is_unlocked(point)) &&
                (!member_flag(step, "locked") || !is_unlocked(point)) &&
                (!member_flag(step, "answered") || path_follows_answer(path, i)))
                json_array_append_new(points, json_integer((json_int_t)i));
    }
    return points;
}

json_t *points_choose(const json_t *path, const json_t *step, bool *is_fallback)
{
    const json_t *where;
    enum fault fault = step_fault(step, &where);
    const json_t *otherwise = json_object_get(step, "otherwise");
    json_t *points = choose(path, step, fault, where);
    *is_fallback = otherwise && !json_array_size(points);
    if (!*is_fallback)
        return points;
    json_decref(points);
    return choose(path, step, fault, otherwise);
}

void points_explain_none(const json_t *facts, const json_t *step, struct remark *why)
{
    const json_t *where;
    if (step_fault(step, &where) == FAULT_LOSE)
        remark_set(why, CODE_NO_WINDOW, NULL,
                   "a write makes no fsync, and no call to a service that idemrig started");
    else if (!json_has_text(where, "claimed") || member_flag(step, "answered"))
        remark_set(why, CODE_NO_WINDOW, NULL, "a write takes no step at which this can be tried");
    else if (facts_anchor(facts) != NO_INDEX)
        remark_set(why, CODE_NO_WINDOW, NULL, "no step between claim and write is free of locks");
    else
        explain_no_step(facts, NO_CLAIMED_STEP, why);
}
