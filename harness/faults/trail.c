#include "harness/faults/trail.h"

#include "harness/base/memory.h"
#include "harness/base/text.h"

#include <limits.h>
#include <stdlib.h>

static enum access access_of(const struct path_step *step)
{
    switch (step->kind) {
    case STEP_LOCK: /* a file is read with no step of its own, and mostly under a lock */
        return ACCESS_READS;
    case STEP_UNLOCK:
    case STEP_SYNC:
    case STEP_ANSWER:
        return ACCESS_NONE;
    case STEP_SEND:
        if (*step->detail &&
            text_has_word("SELECT GET MGET HGET HGETALL SISMEMBER WATCH", step->detail))
            return ACCESS_READS;
        if (*step->detail && text_has_word("BEGIN ROLLBACK SAVEPOINT PING", step->detail))
            return ACCESS_NONE;
        return ACCESS_WRITES;
    default:
        return ACCESS_WRITES;
    }
}

/* It leaves out whatever may hold a key, a counter or a value. */
static const char *name_of(const struct path_step *step, bool is_named)
{
    if (step->kind == STEP_ANSWER)
        return step->name;
    char *name;
    if (step->kind != STEP_SEND)
        name = text_format("%s %s", step_kind_name(step->kind), is_named ? step->object : ANY_FILE);
    else if (*step->detail)
        name = text_format("%s: %s", step->object, step->detail);
    else
        name = text_format("a call to %s", step->object);
    const char *kept = step_name_in(name, step->doer);
    free(name);
    return kept;
}

/* A store may take several locks, and drop some again, before it has the one that it wants. */
static bool goes_on_locking(const struct trail *trail, const struct path_step *step)
{
    bool is_shared = text_is(step->detail, "shared");
    if (trail->last_kind != STEP_UNLOCK)
        return trail->last_kind == STEP_LOCK;
    return trail->was_locked ? is_shared && trail->steps == 2
                             : !is_shared && trail->locks_taken > 0;
}

static bool continues_stretch(const struct trail *trail, const struct path_step *step,
                              bool is_locked)
{
    if (!trail->count || trail->waypoints[trail->count - 1].is_in_job != (step->doer != NULL))
        return false;
    switch (step->kind) {
    case STEP_ANSWER:
        return is_locked || trail->last_kind == STEP_ANSWER;
    case STEP_UNLOCK:
    case STEP_SYNC:
        return true;
    case STEP_LOCK:
        return is_locked || goes_on_locking(trail, step);
    default:
        return is_locked || (trail->transaction == step->object &&
                             trail->waypoints[trail->count - 1].object == step->object);
    }
}

static int count_named(const struct trail *trail, size_t from, const char *name)
{
    int count = 0;
    for (size_t i = from; i < trail->count; i++)
        count += trail->waypoints[i].until.name == name;
    return count;
}

/*
 * Passes up to `*writes` of this turn's stretches that have written, and leaves there how many it
 * passed. Returns the index of the waypoint that follows them.
 */
static size_t pass_writes(const struct trail *trail, int *writes)
{
    size_t next = trail->turn;
    int passed = 0;
    bool has_written = false;
    for (size_t i = trail->turn; i < trail->count && passed < *writes; i++) {
        if (has_written && trail->waypoints[i].begins_stretch) {
            next = i;
            passed++;
            has_written = false;
        }
        has_written |= trail->waypoints[i].access == ACCESS_WRITES;
    }
    *writes = passed;
    return next;
}

/* For the last waypoint. Writes are mentioned only where they change the count. */
static struct until address_of(const struct trail *trail, const char *name)
{
    int writes = INT_MAX;
    int nth = count_named(trail, pass_writes(trail, &writes), name);
    return (struct until){name, nth, nth == count_named(trail, trail->turn, name) ? 0 : writes};
}

bool trail_has_reached(const struct trail *trail, struct until until)
{
    int writes = until.after_writes;
    size_t from = pass_writes(trail, &writes);
    return trail->count && trail->waypoints[trail->count - 1].until.name == until.name &&
           writes == until.after_writes && count_named(trail, from, until.name) == until.nth;
}

static void note_step(struct trail *trail, const struct path_step *step,
                      const struct waypoint *waypoint, bool holds_commit)
{
    if (waypoint->begins_stretch) {
        trail->stretch = trail->count;
        trail->steps = trail->locks_taken = 0;
        trail->was_locked = false;
    }
    trail->locks_taken += (step->kind == STEP_LOCK) - (step->kind == STEP_UNLOCK);
    trail->was_locked |= waypoint->is_locked;
    trail->steps++;
    trail->last_kind = step->kind;
    bool ends = waypoint->is_enclosed && (holds_commit || text_is(step->detail, "ROLLBACK"));
    if (step->kind == STEP_ANSWER || (ends && trail->transaction == step->object))
        trail->transaction = NULL;
    else if (step->kind == STEP_SEND && text_is(step->detail, "BEGIN") && !holds_commit)
        trail->transaction = step->object;
}

const struct waypoint *trail_add(struct trail *trail, const struct path_step *step,
                                 struct circumstances circumstances)
{
    bool is_in_transaction = step->kind == STEP_SEND && trail->transaction == step->object;
    struct waypoint waypoint = {
        .until.name = name_of(step, circumstances.is_named),
        .object = step->object,
        .kind = step->kind,
        .access = circumstances.holds_commit ? ACCESS_WRITES : access_of(step),
        .begins_stretch = !continues_stretch(trail, step, circumstances.is_locked),
        .is_enclosed = circumstances.is_locked || is_in_transaction,
        .is_locked = circumstances.is_locked,
        .commits = is_in_transaction && circumstances.holds_commit,
        .foreign = step->foreign,
        .is_in_job = step->doer,
    };
    note_step(trail, step, &waypoint, circumstances.holds_commit);
    if (step->kind != STEP_SEND && count_named(trail, trail->stretch, waypoint.until.name))
        return NULL;
    trail->waypoints = room_for_one_more(trail->waypoints, trail->count, sizeof *trail->waypoints);
    struct waypoint *added = &trail->waypoints[trail->count++];
    *added = waypoint;
    added->until = address_of(trail, waypoint.until.name);
    return added;
}

void trail_begin_turn(struct trail *trail, bool breaks_call)
{
    trail->turn = trail->count;
    if (breaks_call && trail->count &&
        trail->waypoints[trail->count - 1].object == trail->transaction)
        trail->transaction = NULL;
}

void trail_release(struct trail *trail)
{
    free(trail->waypoints);
    *trail = (struct trail){0};
}

/* The waypoints of one stretch. */
struct stretch {
    const struct waypoint *first, *end;
};

static struct stretch stretch_at(const struct trail *trail, size_t index)
{
    struct stretch stretch = {&trail->waypoints[index], &trail->waypoints[index + 1]};
    while (!stretch.first->begins_stretch)
        stretch.first--;
    while (stretch.end < trail->waypoints + trail->count && !stretch.end->begins_stretch)
        stretch.end++;
    return stretch;
}

/* Its last waypoint that writes, or NULL. */
static const struct waypoint *last_write(struct stretch stretch)
{
    while (stretch.end-- > stretch.first)
        if (stretch.end->access == ACCESS_WRITES)
            return stretch.end;
    return NULL;
}

static bool follows_write(const struct trail *trail, size_t index)
{
    return index && last_write(stretch_at(trail, index - 1));
}

bool trail_writes_in(const struct trail *trail, size_t first, size_t end)
{
    return first < end &&
           last_write((struct stretch){&trail->waypoints[first], &trail->waypoints[end]});
}

bool trail_ends_write(const struct trail *trail, size_t index)
{
    struct stretch stretch = stretch_at(trail, index);
    return stretch.end == &trail->waypoints[index + 1] && last_write(stretch);
}

bool trail_allows(const struct trail *trail, size_t index, enum upset upset)
{
    const struct waypoint *waypoint = &trail->waypoints[index];
    if (upset == UPSET_FAIL)
        return step_kind_errno(waypoint->kind);
    return upset != UPSET_LOSE || waypoint->kind == STEP_SYNC ||
           (waypoint->kind == STEP_SEND && !waypoint->foreign);
}

/*
 * A hold matters only between something that the attempt has seen or done and something that it
 * will see or do. An answer is neither, and what a transaction writes shows only at its end. Files
 * are read with no step, so an attempt may have seen one before its first.
 */
static bool is_hold_point(const struct trail *trail, size_t index)
{
    const struct waypoint *waypoint = &trail->waypoints[index];
    if (waypoint->kind == STEP_ANSWER || waypoint->is_locked)
        return false;
    if (waypoint->kind == STEP_SEND)
        return index && (waypoint->begins_stretch || waypoint[-1].access == ACCESS_READS);
    return waypoint->begins_stretch &&
           (last_write(stretch_at(trail, index)) || follows_write(trail, index));
}

/* Under one lock a server may change two files, and then the second is a place of its own. */
static bool begins_last_file(struct stretch stretch, const struct waypoint *waypoint)
{
    const struct waypoint *last = NULL;
    for (const struct waypoint *other = stretch.first; other < stretch.end; other++)
        if (other->access == ACCESS_WRITES && step_kind_errno(other->kind) &&
            (!last || other->object != last->object))
            last = other;
    return waypoint->is_locked && waypoint == last &&
           last_write((struct stretch){stretch.first, last});
}

/* Whichever of a stretch's steps fails, the same handler most likely hears of it. */
static bool is_failure_point(struct stretch stretch, const struct waypoint *waypoint)
{
    if (waypoint->kind == STEP_ANSWER || waypoint->commits || begins_last_file(stretch, waypoint))
        return true;
    for (const struct waypoint *other = stretch.first; other < waypoint; other++)
        if (other->access != ACCESS_NONE && step_kind_errno(other->kind))
            return waypoint->is_locked && waypoint->kind == STEP_SEND;
    return waypoint->access != ACCESS_NONE;
}

/* To lose the reply to a read, or to a statement whose transaction then ends, is to fail it. */
static bool is_loss_point(struct stretch stretch, const struct waypoint *waypoint)
{
    if (waypoint->kind == STEP_SEND)
        return waypoint->access == ACCESS_WRITES &&
               (waypoint->commits || waypoint->is_locked || !waypoint->is_enclosed);
    for (const struct waypoint *other = waypoint + 1; other < stretch.end; other++)
        if (other->kind == STEP_SYNC)
            return false;
    return true;
}

/* A kill after the last write leaves what a failed answer leaves, and costs a start. */
static bool is_kill_point(const struct trail *trail, size_t index)
{
    const struct waypoint *waypoint = &trail->waypoints[index];
    if (!waypoint->begins_stretch)
        return begins_last_file(stretch_at(trail, index), waypoint);
    for (size_t i = index; i < trail->count; i++)
        if (trail->waypoints[i].access == ACCESS_WRITES)
            return follows_write(trail, index);
    return false;
}

bool trail_suggests(const struct trail *trail, size_t index, enum upset upset)
{
    if (!trail_allows(trail, index, upset))
        return false;
    switch (upset) {
    case UPSET_HOLD:
        return is_hold_point(trail, index);
    case UPSET_KILL:
        return is_kill_point(trail, index);
    case UPSET_FAIL:
        return is_failure_point(stretch_at(trail, index), &trail->waypoints[index]);
    default:
        return is_loss_point(stretch_at(trail, index), &trail->waypoints[index]);
    }
}
