#include "harness/faults/injector.h"

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "harness/faults/path.h"
#include "harness/supervisor/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SHORTEST_MARK = 7, PARKING_ROUNDS = 4 };

/* The rest of a write is cut too, and this keeps the pieces few. */
enum { SHORTEST_CUT = 16 };

struct hold {
    const json_t *step;
    struct process_tree *tree;
    pid_t thread; /* or one of the two below */
    ino_t socket; /* whose bytes are delayed, or 0 */
};

enum {
    EVERY_THREAD = 0, /* as a long pause would hold them */
    NO_THREAD = -2,   /* only the call is delayed, as a slow store would */
};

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
    json_decref(injector->last_written);
    json_decref(injector->trace);
    json_decref(injector->landed);
    json_decref(injector->lost_call);
    list_release(&injector->holds, free);
    *injector = (struct injector){0};
}

void injector_set_marks(struct injector *injector, const char *key, const char *marker)
{
    const char *marks[MARKS] = {key, marker};
    for (size_t i = 0; i < MARKS; i++) {
        if (injector->marks[i])
            json_object_set_new_nocheck(injector->old_marks, injector->marks[i], json_true());
        free(injector->marks[i]);
        bool telling = marks[i] && strlen(marks[i]) >= SHORTEST_MARK;
        injector->marks[i] = telling ? text_copy(marks[i]) : NULL;
    }
}

/* What a step shows of whose it is. */
struct signs {
    bool marked; /* it is an answer, or carries one of the latest request's marks */
    bool serves; /* and is surely done for a request */
};

/* A timer that shares a page with a request's row writes its mark again, so only the first counts.
 */
static struct signs read_signs(struct injector *injector, const struct step *step)
{
    struct signs signs = {step->kind == STEP_ANSWER, step->kind == STEP_ANSWER};
    for (size_t i = 0; i < MARKS; i++) {
        const char *mark = injector->marks[i];
        if (!mark || !memmem(step->payload, step->payload_size, mark, strlen(mark)))
            continue;
        signs.marked = true;
        signs.serves |= step->kind == STEP_SEND || !json_object_get(injector->old_marks, mark);
        json_object_set_new_nocheck(injector->old_marks, mark, json_true());
    }
    return signs;
}

/*
 * A timer's thread is one that took steps before the request came, and has never served one. Only
 * those of its steps are passed over that also recur in an idle spell.
 */
static bool is_background(const struct injector *injector, const char *thread, const json_t *step)
{
    char *signature = step_signature(step);
    bool recurs = member_flag(injector->background, signature);
    free(signature);
    return recurs && json_is_false(json_object_get(injector->threads, thread));
}

static enum step_fate land(struct injector *injector, json_t *step, enum step_fate fate)
{
    injector->landed = json_incref(step);
    injector_disarm(injector);
    return fate;
}

static bool has_one_instance(const struct injector *injector)
{
    return member_integer(injector->world->server, "instances") == 1;
}

static enum step_fate hold(struct injector *injector, struct process_tree *tree,
                           const struct step *step, json_t *seen)
{
    struct hold *hold = allocate(sizeof *hold);
    bool delays = injector->point.fault == FAULT_HOLD && !injector->point.stops_thread &&
                  step->kind == STEP_SEND && member_flag(injector->slow_stores, step->object);
    pid_t thread = delays ? NO_THREAD : has_one_instance(injector) ? step->thread : EVERY_THREAD;
    *hold = (struct hold){seen, tree, thread, delays ? step->socket : 0};
    list_append(&injector->holds, hold);
    return land(injector, seen, delays ? STEP_IS_DELAYED : STEP_IS_HELD);
}

static enum step_fate lose_reply(void *context, struct process_tree *tree, const struct step *step)
{
    struct injector *injector = context;
    if (!injector->lost_call || step->kind != STEP_ANSWER ||
        step->caller_port != injector->lost_port)
        return STEP_GOES;
    tree->watcher = NULL;
    return land(injector, injector->lost_call, STEP_FAILS);
}

/* The service is ours too, so its reply is cut off at its end, once it has done the work. */
static enum step_fate await_reply(struct injector *injector, const struct step *step, json_t *seen)
{
    injector->target = NULL;
    injector->lost_call = json_incref(seen);
    injector->lost_port = step->caller_port;
    list_foreach (struct program, service, &injector->world->services) {
        if (text_is(service->tree->name, step->object)) {
            service->tree->watcher = lose_reply;
            service->tree->context = injector;
        }
    }
    return STEP_GOES;
}

static bool is_aimed_at(struct injector *injector, const struct step *step, const json_t *seen)
{
    const struct fault_point *point = &injector->point;
    if (!point->path)
        return step->kind != STEP_ANSWER && step_kind_errno(step->kind);
    size_t before = injector->passed;
    bool had_strayed = injector->has_strayed;
    injector->passed = path_advance(point->path, before, seen, point->loosely);
    injector->has_strayed = injector->passed == before &&
                            (had_strayed || (step->kind != STEP_LOCK && step->kind != STEP_UNLOCK));
    if (injector->passed <= point->index)
        return false;
    injector->may_have_overshot |= had_strayed && before <= point->index &&
                                   injector->passed > point->index + 1 &&
                                   !path_may_leave_out(point->path, point->index);
    /* If the step was left out, the next will do for a hold, but cannot fail in its stead. */
    return point->fault < FAULT_FAIL ||
           step->kind == step_kind_of(json_array_get(point->path, point->index));
}

static enum step_fate follow(struct injector *injector, struct process_tree *tree,
                             const struct step *step, json_t *seen)
{
    /* Counting is slow, and a store writes hundreds of pages with no other step between. */
    if (step->kind != STEP_WRITE ||
        !json_equal(json_object_get(seen, "object"), injector->last_written))
        injector->locks = process_count_locks(step->process);
    json_decref(injector->last_written);
    injector->last_written =
        step->kind == STEP_WRITE ? json_incref(json_object_get(seen, "object")) : NULL;
    json_object_set_new(seen, "locks", json_integer(injector->locks));
    if (injector->point.fault == FAULT_TRACE) {
        json_object_set_new(seen, "thread", json_integer(step->thread));
        if (json_array_size(injector->trace) < LONGEST_TRACE)
            json_array_append(injector->trace, seen);
        return STEP_GOES;
    }
    if (!is_aimed_at(injector, step, seen))
        return STEP_GOES;
    json_object_set_new(seen, "process", json_integer(step->process));
    if (injector->point.fault == FAULT_FAIL)
        return land(injector, seen, STEP_FAILS);
    if (injector->point.fault != FAULT_LOSE)
        return hold(injector, tree, step, seen);
    return step->kind == STEP_SEND ? await_reply(injector, step, seen)
                                   : land(injector, seen, STEP_SEEMS_FAILED);
}

static bool is_held(const struct injector *injector, const struct process_tree *tree, pid_t thread)
{
    list_foreach (struct hold, hold, &injector->holds)
        if (hold->tree == tree && (hold->thread == EVERY_THREAD || hold->thread == thread))
            return true;
    return false;
}

static void note_contact(struct injector *injector, const struct step *step, bool marked)
{
    bool calls = step->kind == STEP_CONNECT || step->kind == STEP_SEND;
    if (!injector->contacts || !(calls || (marked && step->kind == STEP_WRITE)))
        return;
    json_t *seen = step_to_json(step, injector->world->dir);
    const char *object = member_text(seen, "object");
    json_object_set_new(seen, "marked", json_boolean(marked));
    if (marked || !json_object_get(injector->contacts, object))
        json_object_set(injector->contacts, object, seen);
    json_decref(seen);
}

struct id {
    char text[16];
};

static struct id id_of(pid_t thread)
{
    struct id id;
    snprintf(id.text, sizeof id.text, "%d", thread);
    return id;
}

bool injector_knows_timers(const struct injector *injector, const struct process_tree *tree)
{
    if (!json_object_size(injector->background) || !tree)
        return true;
    size_t i;
    json_t *thread;
    json_array_foreach (json_object_get(injector->timed_trees, id_of(tree->leader).text), i, thread)
        if (json_is_false(json_object_get(injector->threads, json_string_value(thread))))
            return true;
    return false;
}

static void note_thread(struct injector *injector, const struct process_tree *tree,
                        const char *thread, bool serves)
{
    bool is_new = tree != injector->target && !json_object_get(injector->threads, thread);
    if (serves || is_new)
        json_object_set_new(injector->threads, thread, json_boolean(serves));
    if (serves || !is_new)
        return;
    struct id leader = id_of(tree->leader);
    if (!json_object_get(injector->timed_trees, leader.text))
        json_object_set_new(injector->timed_trees, leader.text, json_array());
    json_array_append_new(json_object_get(injector->timed_trees, leader.text), json_string(thread));
}

static enum step_fate watch(void *context, struct process_tree *tree, const struct step *step)
{
    struct injector *injector = context;
    if (is_held(injector, tree, step->thread))
        return STEP_IS_HELD;
    if (!step_kind_is_on_file(step->kind) && text_is(injector->outage, step->object)) {
        injector->outage_hits++;
        return STEP_FAILS;
    }
    if (injector->cuts_writes && step->kind == STEP_WRITE && step->payload_size >= SHORTEST_CUT) {
        injector->cut_writes++;
        return STEP_IS_CUT_SHORT;
    }
    struct id id = id_of(step->thread);
    const char *thread = id.text;
    struct signs signs = read_signs(injector, step);
    note_contact(injector, step, signs.marked);
    if (json_object_size(injector->background))
        note_thread(injector, tree, thread, signs.serves);
    if (tree != injector->target || step->kind == STEP_CONNECT)
        return STEP_GOES;

    json_t *seen = step_to_json(step, injector->world->dir);
    json_object_set_new(seen, "marked", json_boolean(signs.marked));
    json_object_set_new(seen, "serves", json_boolean(signs.serves));
    enum step_fate fate =
        is_background(injector, thread, seen) ? STEP_GOES : follow(injector, tree, step, seen);
    json_decref(seen);
    return fate;
}

static bool has_hold_on(const struct injector *injector, const struct process_tree *tree)
{
    list_foreach (struct hold, hold, &injector->holds)
        if (hold->tree == tree)
            return true;
    return false;
}

static bool attends(const void *context, const struct process_tree *tree)
{
    const struct injector *injector = context;
    return tree == injector->target || has_hold_on(injector, tree) || injector->lost_call ||
           injector->outage || injector->cuts_writes || injector->contacts ||
           json_object_size(injector->background);
}

static bool keeps_delay(const void *context, ino_t socket)
{
    const struct injector *injector = context;
    list_foreach (struct hold, hold, &injector->holds)
        if (hold->socket == socket)
            return true;
    return false;
}

void injector_watch(struct injector *injector, struct process_tree *tree)
{
    if (tree && !tree->dying) {
        tree->watcher = watch;
        tree->attends = attends;
        tree->keeps_delay = keeps_delay;
        tree->context = injector;
    }
}

/* Asks each that is not parked yet, and says whether there were any. */
static bool ask_timers_to_park(struct injector *injector)
{
    struct supervisor *supervisor = loop_supervisor(injector->world->loop);
    bool any = false;
    const char *id;
    json_t *has_served;
    json_object_foreach (injector->threads, id, has_served)
        if (json_is_false(has_served))
            any |= supervisor_park(supervisor, (pid_t)strtol(id, NULL, 10));
    return any;
}

void injector_park_timers(struct injector *injector)
{
    if (!json_object_size(injector->background))
        return;
    injector->has_parked = true;
    for (int round = 0; round < PARKING_ROUNDS; round++) {
        world_settle(injector->world);
        if (!ask_timers_to_park(injector) && round)
            return;
    }
    world_settle(injector->world);
}

void injector_unpark_timers(struct injector *injector)
{
    if (injector->has_parked)
        supervisor_unpark(loop_supervisor(injector->world->loop));
    injector->has_parked = false;
}

void injector_arm(struct injector *injector, const struct program *instance,
                  struct fault_point point)
{
    json_decref(injector->lost_call);
    injector->lost_call = NULL;
    json_decref(injector->trace);
    json_decref(injector->landed);
    injector->trace = json_array();
    injector->landed = NULL;
    injector->point = point;
    injector->target = instance->tree;
    injector->passed = 0;
    injector->has_strayed = injector->may_have_overshot = false;
    /* Its reaper must go on beside a held request. A heartbeat that the request starts need not. */
    if (point.fault == FAULT_HOLD && has_one_instance(injector))
        process_tree_note_bystanders(instance->tree);
    json_decref(injector->last_written);
    injector->last_written = NULL;
}

void injector_disarm(struct injector *injector)
{
    injector_unpark_timers(injector);
    injector->target = NULL;
    json_decref(injector->lost_call);
    injector->lost_call = NULL;
}

void injector_let_go(struct injector *injector, const json_t *step)
{
    list_foreach (struct hold, hold, &injector->holds) {
        if (hold->step == step) {
            list_remove(&injector->holds, hold);
            process_tree_release(hold->tree);
            free(hold);
            return;
        }
    }
}

bool injector_blocks(const struct injector *injector, const struct program *instance)
{
    return is_held(injector, instance->tree, -1);
}
