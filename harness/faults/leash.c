#include "harness/faults/leash.h"

#include "harness/supervisor/supervisor.h"

#include <string.h>

enum { LONGEST_TRAIL = 250 };

/* Counting is slow. Closing a file drops its locks with no step, so a lock is also looked for
 * again. */
static bool is_locked(struct leash *leash, const struct step *step, bool is_in_job)
{
    const struct trail *trail = &leash->trail;
    if (is_in_job && !(trail->count && trail->waypoints[trail->count - 1].is_in_job))
        leash->job_locks = process_count_locks(step->process);
    int64_t lasting_locks = is_in_job ? leash->job_locks : leash->plain->lasting_locks;
    bool goes_on = step->kind == STEP_SYNC || step->kind == STEP_UNLOCK ||
                   (step->kind == STEP_WRITE && leash->trail.last_kind == STEP_WRITE);
    if (leash->may_have_locked || (leash->is_locked && !goes_on))
        leash->is_locked = process_count_locks(step->process) > lasting_locks;
    leash->may_have_locked = step->kind == STEP_LOCK && strcmp(step->detail, "shared") != 0;
    return leash->is_locked;
}

static bool holds_commit(const struct step *step)
{
    static const char word[] = "COMMIT";
    for (size_t at = 0; step->kind == STEP_SEND && at + strlen(word) <= step->payload_size; at++)
        if (strncasecmp(step->payload + at, word, strlen(word)) == 0)
            return at + strlen(word) == step->payload_size ||
                   strchr(";", step->payload[at + strlen(word)]); /* or a NUL */
    return false;
}

/*
 * Where timers run on the thread that serves requests, their steps differ from a request's only in
 * lacking its marks. They come mostly once it has been answered.
 */
static bool seems_timers(const struct leash *leash, const struct path_step *seen)
{
    if (seen->marked || seen->doer || !path_has_like(leash->idle, seen))
        return false;
    path_foreach (step, leash->plain)
        if (steps_are_alike(step, seen) && !step->marked)
            return leash->has_answered;
    return true;
}

bool leash_stops_at(struct leash *leash, const struct step *step, const struct path_step *seen)
{
    if (leash->is_resuming && step->thread == leash->step.thread) {
        leash->is_resuming = false;
        return false;
    }
    leash->has_answered |= step->kind == STEP_ANSWER;
    if (leash->trail.count >= LONGEST_TRAIL || seems_timers(leash, seen) ||
        path_sees_checkpoint(leash->plain, seen))
        return false;
    struct circumstances circumstances = {is_locked(leash, step, seen->doer),
                                          path_find_object(leash->plain, seen->object),
                                          holds_commit(step)};
    const struct waypoint *waypoint = trail_add(&leash->trail, seen, circumstances);
    if (!waypoint)
        return false;
    bool stops = leash->stops_at_once ? waypoint->begins_stretch
                                      : trail_has_reached(&leash->trail, leash->until);
    if (stops)
        leash->step = *seen;
    return stops;
}
