#include "harness/faults/injecting.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/supervisor/clock.h"

#include <stdlib.h>
#include <string.h>

enum { SHORTEST_MARK = 7 };

enum {
    EVERY_THREAD = 0, /* as a long pause would hold them */
    NO_THREAD = -2,   /* only the call is delayed, as a slow store would */
};

const char *fault_name(enum fault fault)
{
    static const char *const names[FAULTS] = {
        [FAULT_SHORT] = "short", [FAULT_HOLD] = "hold", [FAULT_KILL] = "kill",
        [FAULT_POWER] = "power", [FAULT_FAIL] = "fail", [FAULT_LOSE] = "lose"};
    return names[fault];
}

void injector_init(struct injector *injector, struct world *world)
{
    *injector = (struct injector){.world = world,
                                  .old_marks = json_object(),
                                  .threads = json_object(),
                                  .timed_trees = json_object()};
}

void injector_release(struct injector *injector)
{
    injector_set_marks(injector, NULL, NULL);
    json_decref(injector->old_marks);
    json_decref(injector->threads);
    json_decref(injector->timed_trees);
    path_release(&injector->cursor.trace);
    buffer_release(&injector->cursor.cut);
    list_release(&injector->leashes, NULL);
    list_release(&injector->holds, free);
    *injector = (struct injector){0};
}

void injector_set_marks(struct injector *injector, const char *key, const char *marker)
{
    const char *marks[MARKS] = {key, marker};
    injector->awaits_write = NULL;
    for (size_t i = 0; i < MARKS; i++) {
        if (injector->marks[i])
            json_object_set_new_nocheck(injector->old_marks, injector->marks[i], json_true());
        free(injector->marks[i]);
        bool telling = marks[i] && strlen(marks[i]) >= SHORTEST_MARK;
        injector->marks[i] = telling ? text_copy(marks[i]) : NULL;
    }
}

enum step_fate injector_land(struct injector *injector, const struct path_step *step,
                             enum step_fate fate)
{
    injector->cursor.step = *step;
    injector->cursor.has_landed = true;
    injector_disarm(injector);
    return fate;
}

static bool has_one_instance(const struct injector *injector)
{
    return injector->world->instances_wanted == 1;
}

bool hold_is_delay(const struct hold *hold)
{
    return hold->socket;
}

const struct process_tree *hold_tree(const struct hold *hold)
{
    return hold->tree;
}

enum step_fate injector_hold(struct injector *injector, struct process_tree *tree,
                             const struct step *step, struct fault_point how, struct hold **made)
{
    bool spares_others = how.is_slow || (has_one_instance(injector) && !how.doer);
    bool delays = spares_others && !how.stops_thread && step->kind == STEP_SEND &&
                  (how.is_slow || member_flag(injector->slow_stores, step->object));
    pid_t thread = delays ? NO_THREAD : spares_others ? step->thread : EVERY_THREAD;
    tree->is_slow = how.is_slow;
    *made = allocate(sizeof **made);
    **made = (struct hold){tree, thread, delays ? step->socket : 0};
    list_append(&injector->holds, *made);
    return delays ? STEP_IS_DELAYED : STEP_IS_HELD;
}

/* The service is ours too, so its reply is cut off at its end, once it has done the work. */
static enum step_fate await_reply(struct injector *injector, const struct step *step,
                                  const struct path_step *seen)
{
    injector->cursor.tree = NULL;
    injector->cursor.step = *seen;
    injector->cursor.awaits_reply = true;
    injector->cursor.caller_port = step->caller_port;
    return STEP_GOES;
}

/* Moves on over a step, and says whether the fault is to injector_land there. */
static bool advance(struct headway *headway, const struct fault_point *point,
                    const struct path_step *step)
{
    if (!point->path)
        return point->at_once || (step->kind != STEP_ANSWER && step_kind_errno(step->kind));
    size_t before = headway->passed;
    bool had_strayed = headway->has_strayed;
    headway->passed = path_advance(point->path, before, step, point->loosely);
    headway->has_strayed = headway->passed == before &&
                           (had_strayed || (step->kind != STEP_LOCK && step->kind != STEP_UNLOCK));
    if (headway->passed <= point->index)
        return false;
    headway->may_have_overshot |= had_strayed && before <= point->index &&
                                  headway->passed > point->index + 1 &&
                                  !path_may_leave_out(point->path, point->index);
    /* If the step was left out, the next will do for a hold, but cannot fail in its stead. */
    return point->fault < FAULT_FAIL || step->kind == path_at(point->path, point->index)->kind;
}

enum step_fate injector_follow(struct injector *injector, struct process_tree *tree,
                               const struct step *step, struct path_step *seen)
{
    struct cursor *cursor = &injector->cursor;
    struct headway *headway = cursor->takers;
    while (headway->tree && headway->tree != tree && headway < cursor->takers + MOST_TAKERS - 1)
        headway++;
    headway->tree = tree;
    cursor->headway = headway;
    seen->taker = (size_t)(headway - cursor->takers);
    /* Counting is slow, and a store writes hundreds of pages with no other step between. */
    if (step->kind != STEP_WRITE || seen->object != headway->last_written)
        headway->locks = process_count_locks(step->process);
    headway->last_written = step->kind == STEP_WRITE ? seen->object : NULL;
    seen->locks = headway->locks;
    if (cursor->point.fault == FAULT_TRACE) {
        if (cursor->trace.count < LONGEST_TRACE) {
            seen->has_key = step_carries(step, injector->marks[0]);
            seen->has_marker = step_carries(step, injector->marks[1]);
            stacks_save_traced(injector, seen);
            path_append(&cursor->trace, seen);
        }
        return STEP_GOES;
    }
    if (!advance(headway, &cursor->point, seen))
        return STEP_GOES;
    stacks_save_landing(injector, seen);
    if (cursor->point.fault == FAULT_FAIL)
        return injector_land(injector, seen, STEP_FAILS);
    if (cursor->point.fault == FAULT_SHORT) {
        buffer_add(&cursor->cut, step->payload, step->payload_size);
        return injector_land(injector, seen, STEP_IS_CUT_SHORT);
    }
    struct fault_point how = cursor->point;
    how.stops_thread |= fault_kills(how.fault);
    if (how.fault != FAULT_LOSE)
        return injector_land(injector, seen,
                             injector_hold(injector, tree, step, how, &cursor->hold));
    return step->kind == STEP_SEND ? await_reply(injector, step, seen)
                                   : injector_land(injector, seen, STEP_SEEMS_FAILED);
}

bool injector_holds(const struct injector *injector, const struct process_tree *tree, pid_t thread)
{
    list_foreach (struct hold, hold, &injector->holds)
        if (hold->tree == tree && (hold->thread == EVERY_THREAD || hold->thread == thread))
            return true;
    return false;
}

void injector_arm(struct injector *injector, const struct program *program,
                  struct fault_point point)
{
    path_release(&injector->cursor.trace);
    buffer_release(&injector->cursor.cut);
    injector->cursor = (struct cursor){.point = point, .tree = program->tree};
    /* Threads that exist before the request, such as a reaper of old claims, keep running during
     * the hold. Threads that the request starts, such as its heartbeat, are held with it. */
    if (point.fault == FAULT_HOLD && has_one_instance(injector) && !point.doer)
        process_tree_note_bystanders(program->tree);
}

void injector_disarm(struct injector *injector)
{
    injector_unpark_timers(injector);
    injector->cursor.tree = NULL;
    injector->cursor.awaits_reply = false;
}

void injector_keep_busiest(struct injector *injector)
{
    struct path *trace = &injector->cursor.trace;
    size_t counts[MOST_TAKERS] = {0}, busiest = 0, kept = 0;
    path_foreach (step, trace)
        busiest = ++counts[step->taker] > counts[busiest] ? step->taker : busiest;
    for (size_t i = 0; i < trace->count; i++)
        if (trace->steps[i].taker == busiest)
            trace->steps[kept++] = trace->steps[i];
    trace->count = kept;
}

void injector_let_go(struct injector *injector, struct hold *hold)
{
    list_foreach (struct hold, known, &injector->holds) {
        if (known == hold) { /* and did not end with its world */
            list_remove(&injector->holds, hold);
            hold->tree->is_slow = false;
            process_tree_release(hold->tree);
            free(hold);
            return;
        }
    }
}
